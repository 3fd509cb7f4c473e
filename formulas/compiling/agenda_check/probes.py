"""Sets of rows on both sides of each threshold, and rows that only nearly meet a condition."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import cycle, islice, pairwise
from math import ceil, floor

from formulas.compiling.agenda_check.pairing import allowed
from formulas.compiling.agenda_check.probe_runner import ProbeRunner
from formulas.compiling.agenda_check.sampling import spread
from formulas.compiling.agenda_check.totals import MAX_ROWS, Totals
from formulas.compiling.outline.syntax import find
from formulas.compiling.policy import (
    Clause,
    CountTest,
    Is,
    Row,
    ScoreTest,
    Test,
    matches,
    terms_of,
)

# A count that meets any fair reading of "several" or "consistently".
_PLENTY = 12


@dataclass(frozen=True)
class Probe:
    rows: list[Row]
    test: Test
    # False where the agenda can fairly be read another way.
    is_firm: bool = True
    # The part of the test that these rows were made to fail.
    misses: Clause | None = None
    option: int = 0


class Probes:
    def __init__(self, runner: ProbeRunner) -> None:
        self._trial, self._policy = runner, runner.policy
        self._thorough = set(map(id, spread(list(self._policy.tests()))))
        counts = [test for test in self._policy.tests() if isinstance(test, CountTest)]
        kinds = {self._policy.points(row): row for row in reversed(runner.proven)}
        # Rows that meet a counted condition could decide the verdict before the score does.
        quiet = {n: r for n, r in kinds.items() if not any(matches(t.match, r) for t in counts)}
        self._totals = [Totals(each) for each in ([kinds] if quiet == kinds else [quiet, kinds])]

    def _around(self, total: Fraction) -> list[list[Row]]:
        return [rows for totals in self._totals for rows in totals.around(total)]

    def __iter__(self) -> Iterator[Probe]:
        for verdict in self._policy.verdicts:
            for way in verdict.ways:
                for test in way:
                    others = [other for other in way if other is not test]
                    if isinstance(test, ScoreTest):
                        yield from self._scores(test, self._meeting(others))
                    else:
                        for probe in self._counts(test):
                            yield replace(probe, rows=self._meeting(others, probe.rows))
        for first, second in pairwise(self._policy.verdicts):
            pairs = [(way, second.ways[0]) for way in first.ways]
            for upper, lower in spread(pairs + [(first.ways[0], way) for way in second.ways[1:]]):
                yield Probe(self._meeting(list(upper), self._meeting(list(lower))), upper[0])

    def _meeting(self, tests: list[Test], rows: list[Row] | None = None) -> list[Row]:
        """`rows`, with enough added to meet the tests where that can be done."""
        rows = list(rows or ())
        for test in sorted(tests, key=lambda test: isinstance(test, ScoreTest)):
            if isinstance(test, CountTest):
                rows += [self._trial.row(test.match)] * (0 if 0 in test.span else _enough(test))
            elif self._policy.judge(rows)[0] not in test.span:
                tries = (probe.rows for probe in self._scores(test, rows))
                rows = next((t for t in tries if self._policy.judge(t)[0] in test.span), rows)
        return rows

    def _scores(self, test: ScoreTest, rows: list[Row]) -> Iterator[Probe]:
        so_far = self._policy.judge(rows)[0]
        for end in test.span.ends:
            for added in self._around(end - so_far):
                total = self._policy.judge(rows + added)[0]
                # Between whole thresholds, a range that the agenda gives in whole numbers is moot.
                yield Probe(rows + added, test, total.denominator == 1 or not self._is_moot(total))
        if len(test.span.ends) == 1:
            end = test.span.ends[0]
            far = end + (abs(end) + 20) * (1 if test.span.high is None else -1)
            yield from (Probe(rows + added, test) for added in self._around(far - so_far)[:1])

    def _is_moot(self, total: Fraction) -> bool:
        spans = [test.span for test in self._policy.tests() if isinstance(test, ScoreTest)]
        return any(s.high == ceil(total) for s in spans if s.high_open and s.low is not None)

    def _counts(self, test: CountTest) -> Iterator[Probe]:
        base, enough = self._trial.row(test.match), _enough(test)
        edges = {n for end in test.span.ends for n in range(floor(end) - 1, ceil(end) + 2)}
        if test.span.high is None and id(test) not in self._thorough:
            edges = {enough - 1} if not test.is_vague else edges
        alike = [base] + [
            _with(base, part.term, value)
            for part in test.match
            if isinstance(part, Is)
            for value in allowed(self._policy, part)
            if value != base.facts.get(part.term)
        ]
        for row in alike:
            for n in sorted(n for n in edges | {enough} if 0 < n <= MAX_ROWS):
                yield Probe([row] * n, test, not test.is_vague or n >= _PLENTY)
        if len(alike) > 1:
            yield Probe(list(islice(cycle(alike), enough)), test)
        # "Reviews describe…" may be meant of every review, whatever the general rule says.
        is_loose = bool(find("telling", test.text)) or any(
            isinstance(part, Is) and part.values == (True,) for part in test.match
        )
        for part in dict.fromkeys(test.match + self._policy.scope):
            # So may a count beside weights by age, of which one says "ignored".
            is_weight = bool(self._policy.bands) and not terms_of((part,))
            is_firm = part in test.match or not (is_loose or is_weight)
            for row, option in self._trial.failing(base, part):
                yield Probe([row] * enough, test, is_firm, part, option)
        if not self._policy.bands and self._trial.formula.needs_dates:
            yield Probe([replace(base, age=Fraction(20))] * enough, test)


def _with(row: Row, term: str, value: str | bool) -> Row:
    return Row({**row.facts, term: value}, row.age)


def _enough(test: CountTest) -> int:
    """A number of matching rows that changes whether the test holds."""
    span = test.span
    if test.is_vague:
        return _PLENTY
    if span.low is not None and (span.low > 0 or span.low_open):
        return min(MAX_ROWS, floor(span.low) + 1 if span.low_open else ceil(span.low))
    return min(MAX_ROWS, floor(span.high or 0) + 1)
