"""Probes both sides of each threshold, rows that only nearly meet it, and the verdicts' order."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import cycle, islice, pairwise
from math import ceil, floor

from formulas.compiling.agenda_check.probe_runner import Claim, ProbeRunner
from formulas.compiling.agenda_check.rows import exclusion, meeting, neighbours, spread
from formulas.compiling.agenda_check.totals import MAX_ROWS, Totals
from formulas.compiling.outline.syntax import find
from formulas.compiling.policy import CountTest, Is, Row, ScoreTest, Test, matches, terms_of
from formulas.language import fold

# A count that meets any fair reading of "several" or "consistently".
_PLENTY = 12
_MOST_TRIED_IN_FULL = 40

Probe = tuple[list[Row], Claim]


class VerdictProbes:
    def __init__(self, runner: ProbeRunner, proven: Sequence[Row]) -> None:
        self._runner, self._policy, self._pairing = runner, runner.policy, runner.pairing
        self._in_full = set(spread(list(self._policy.tests()), _MOST_TRIED_IN_FULL))
        counts = [test for test in self._policy.tests() if isinstance(test, CountTest)]
        kinds = {self._policy.points(row): row for row in reversed(proven)}
        # Rows that meet a counted condition could decide the verdict before the score does.
        quiet = {n: r for n, r in kinds.items() if not any(matches(t.match, r) for t in counts)}
        self._totals = [Totals(each) for each in ([kinds] if quiet == kinds else [quiet, kinds])]
        self._largest = max(map(abs, kinds), default=0)

    def check(self) -> None:
        runner, verdicts = self._runner, self._policy.verdicts
        for verdict, test in ((v, test) for v in verdicts for test in v.tests):
            said = f'"{test.text}" (line {test.line} of the agenda)'
            step, match = (1, test.match) if isinstance(test, CountTest) else (self._largest, ())
            if not all(map(self._pairing.can_meet, match)) or not (step or runner.findings):
                runner.unsure.add(fold(verdict.label))
                runner.unverified(f"No field matches {said}", runner.path())
            elif 0 < step * MAX_ROWS <= max(map(abs, test.span.ends)):
                runner.unverified(f"{said} takes over {MAX_ROWS:,} rows", runner.path())
        runner.compare_verdicts([], self._claim(verdicts[0].tests[0]))
        for way, test in ((w, each) for v in verdicts for w in v.ways for each in w):
            others = [other for other in way if other is not test]
            if isinstance(test, ScoreTest):
                probes = self._scores(test, self._meeting(others, []))
            else:
                probes = (
                    (self._meeting(others, rows), claim) for rows, claim in self._counts(test)
                )
            for rows, claim in probes:
                runner.compare_verdicts(rows, claim)
        for first, second in pairwise(verdicts):
            pairs = [(way, second.ways[0]) for way in first.ways]
            for upper, lower in spread(pairs + [(first.ways[0], way) for way in second.ways[1:]]):
                rows = self._meeting(upper, self._meeting(lower, []))
                runner.compare_verdicts(rows, self._claim(upper[0]))

    def _claim(self, test: Test, *, is_soft: bool = False) -> Claim:
        terms = terms_of(test.match if isinstance(test, CountTest) else ())
        fields = self._pairing.fields_of(terms - self._pairing.gates)
        said = f'The agenda (line {test.line}) says "{test.text}".'
        return Claim(test, said, "wrong_verdict", is_soft, fields)

    def _meeting(self, tests: Sequence[Test], rows: list[Row]) -> list[Row]:
        """`rows`, with enough added to meet the tests where that can be done."""
        for test in sorted(tests, key=lambda test: isinstance(test, ScoreTest)):
            if isinstance(test, CountTest):
                rows = rows + [meeting(self._pairing, test.match)] * _enough(test) * (
                    0 not in test.span
                )
            elif self._policy.score(rows) not in test.span:
                tries = (each for each, _ in self._scores(test, rows))
                rows = next((each for each in tries if self._policy.score(each) in test.span), rows)
        return rows

    def _scores(self, test: ScoreTest, rows: list[Row]) -> Iterator[Probe]:
        ends, so_far = test.span.ends, self._policy.score(rows)
        far = [ends[0] + (abs(ends[0]) + 20) * (1 if test.span.high is None else -1)]
        spans = [each.span for each in self._policy.tests() if isinstance(each, ScoreTest)]
        for end in ends + far * (len(ends) == 1):
            for added in (each for totals in self._totals for each in totals.around(end - so_far)):
                total = self._policy.score(rows + added)
                # Between whole thresholds, a range that the agenda gives in whole numbers is moot.
                is_moot = any(
                    s.high == ceil(total) for s in spans if s.high_open and s.low is not None
                )
                yield rows + added, self._claim(test, is_soft=is_moot and total.denominator > 1)

    def _counts(self, test: CountTest) -> Iterator[Probe]:
        base, enough, claim = meeting(self._pairing, test.match), _enough(test), self._claim(test)
        edges = {n for end in test.span.ends for n in range(floor(end) - 1, ceil(end) + 2)}
        if test not in self._in_full and test.span.high is None and not test.is_vague:
            edges = {enough - 1}
        for n in sorted(n for n in edges | {enough} if 0 < n <= MAX_ROWS):
            yield [base] * n, replace(claim, is_soft=test.is_vague and n < _PLENTY)
        if test not in self._in_full:
            return
        # "Reviews describe…" may be meant of every review, whatever the general rule says.
        is_loose = bool(find("telling", test.text))
        is_loose |= any(isinstance(part, Is) and part.values == (True,) for part in test.match)
        alike = [base]
        for clause, row in neighbours(self._pairing, base, test.match):
            alike += [row] * matches(test.match + self._policy.scope, row)
            # So may a count beside weights by age, of which one says "ignored".
            is_weight = bool(self._policy.bands) and not terms_of((clause,))
            is_soft = clause not in test.match and (is_loose or is_weight)
            is_out = clause in self._policy.scope and not clause.holds(row)
            own = exclusion(self._policy, clause) if is_out else claim
            yield [row] * enough, replace(own, is_soft=is_soft)
        yield list(islice(cycle(alike), enough)), claim
        if not self._policy.bands and self._runner.formula.needs_dates:
            yield [replace(base, age=Fraction(20))] * enough, claim


def _enough(test: CountTest) -> int:
    """A number of matching rows that changes whether the test holds."""
    span = test.span
    if test.is_vague:
        return _PLENTY
    if span.low is not None and (span.low > 0 or span.low_open):
        return min(MAX_ROWS, floor(span.low) + 1 if span.low_open else ceil(span.low))
    return min(MAX_ROWS, floor(span.high or 0) + 1)
