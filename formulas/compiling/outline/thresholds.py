"""Verdict rules must agree with one another, and leave no case without a verdict."""

from dataclasses import replace
from fractions import Fraction
from itertools import groupby, pairwise

from formulas.compiling.outline.draft import Draft
from formulas.compiling.outline.errors import NotAnOutline, OutlineError, refusal
from formulas.compiling.policy import CountTest, NumberRange, Policy, PolicyVerdict, ScoreTest, Test
from formulas.compiling.policy.words import show


def settled(
    draft: Draft, policy: Policy, default: PolicyVerdict | None, declared: dict[str, int]
) -> Policy:
    """The policy, once its verdicts agree and cover every case. `declared` has labels' lines."""
    numbers = [policy.start, *(a.points for a in policy.awards), *(b.weight for b in policy.bands)]
    whole = all(number.denominator == 1 for number in numbers)
    verdicts = list(policy.verdicts) if whole else _close_gaps(draft, list(policy.verdicts))
    _refuse_contradictions(verdicts)
    falls, rises = (any(a.points * sign > 0 for a in policy.awards) for sign in (-1, 1))
    scores = NumberRange(None if falls else policy.start, None if rises else policy.start)
    for verdict in verdicts:
        tests = _score_tests(verdict)
        if len(tests) == len(verdict.ways) and all((t.span & scores).is_empty for t in tests):
            raise refusal(verdict.line, "out_of_reach", tests[0].text)
    order = [label for label, _ in groupby(verdict.label for verdict in verdicts)]
    if len(order) > 1 and len({measure_of(test) for test in policy.tests()}) > 1:
        draft.assume(verdicts[0].line, f"If several apply, the first wins: {', '.join(order)}.")
    ruled = {label.casefold() for label in policy.labels}
    spare = [(label, line) for label, line in declared.items() if label.casefold() not in ruled]
    for label, line in spare:
        if default or len(spare) > 1:
            raise refusal(line, "no_rule", label)
        draft.assume(line, f"{label} has no rule, so it is given when none applies.")
        default = PolicyVerdict(label, (), line)
    if default is None:
        default = _choose_default(verdicts, scores & policy.limits, whole)
        verdicts.pop()
    if not verdicts:
        raise NotAnOutline(default.line, f'"{default.label}" is the only verdict. Add another.')
    return replace(policy, verdicts=tuple(verdicts), default=default)


def _close_gaps(draft: Draft, verdicts: list[PolicyVerdict]) -> list[PolicyVerdict]:
    """With fractional scores, "4 to 7" beside "8 or more" has to mean "4 to just under 8"."""
    spans = [test.span for verdict in verdicts for test in _score_tests(verdict)]
    starts = {span.low for span in spans if not span.low_open}

    def closed(test: Test) -> Test:
        high = test.span.high
        if isinstance(test, CountTest) or high is None or test.span.high_open:
            return test
        if high + 1 not in starts or high in starts:
            return test
        draft.assume(test.line, f"This range is read as reaching to just under {show(high + 1)}.")
        return replace(test, span=replace(test.span, high=high + 1, high_open=True))

    return [
        replace(verdict, ways=tuple(tuple(map(closed, way)) for way in verdict.ways))
        for verdict in verdicts
    ]


def _refuse_contradictions(verdicts: list[PolicyVerdict]) -> None:
    earlier: dict[object, list[tuple[Test, PolicyVerdict]]] = {}
    for verdict in verdicts:
        hidden = [_hidden_by(way, verdict, earlier) for way in verdict.ways]
        for way, rival in zip(verdict.ways, hidden, strict=True):
            if rival and (all(hidden) or isinstance(way[0], ScoreTest)):
                raise OutlineError(
                    way[0].line,
                    f'The thresholds contradict each other: "{way[0].text}" can never give '
                    f'{verdict.label}, because "{rival[0].text}" on line {rival[0].line} gives '
                    f"{rival[1].label} first. Put the strictest verdict first.",
                )
        for way in verdict.ways:
            if len(way) == 1:
                earlier.setdefault(measure_of(way[0]), []).append((way[0], verdict))


def _hidden_by(
    way: tuple[Test, ...],
    verdict: PolicyVerdict,
    earlier: dict[object, list[tuple[Test, PolicyVerdict]]],
) -> tuple[Test, PolicyVerdict] | None:
    """The earlier rule that takes every case of this one."""
    for test in way:
        own = [other.span for other in way if measure_of(other) == measure_of(test)]
        rivals = [r for r in earlier.get(measure_of(test), []) if r[1].label != verdict.label]
        samples = _samples([*own, *(rival.span for rival, _ in rivals)])
        cases = [value for value in samples if all(value in span for span in own)]
        if not cases:
            raise OutlineError(
                test.line, f"The conditions of {verdict.label} contradict each other."
            )
        if len(way) == 1:
            _refuse_opposites(test, verdict, rivals, cases)
        if all(any(value in rival.span for rival, _ in rivals) for value in cases):
            return next(rival for rival in rivals if cases[0] in rival[0].span)
    return None


def _refuse_opposites(
    test: Test,
    verdict: PolicyVerdict,
    rivals: list[tuple[Test, PolicyVerdict]],
    cases: list[Fraction],
) -> None:
    """Ranges may nest, as "8 or more" does in "4 or more", or touch. They may not cross."""
    for rival, other in rivals:
        shared = [value for value in cases if value in rival.span]
        rays = len(rival.span.ends) == len(test.span.ends) == 1
        opposed = rays and (rival.span.low is None) != (test.span.low is None)
        bounded = len(rival.span.ends) == len(test.span.ends) == 2
        if (opposed and shared) or (bounded and len(shared) > 1):
            raise OutlineError(
                test.line,
                f"The thresholds contradict each other: {show(shared[0])} gives both "
                f"{verdict.label} and, on line {rival.line}, {other.label}.",
            )


def _choose_default(
    verdicts: list[PolicyVerdict], scores: NumberRange, whole: bool
) -> PolicyVerdict:
    """With no "otherwise", the last verdict is the default if the rules leave it nothing new."""
    last = verdicts[-1]
    spans = [test.span for verdict in verdicts for test in _score_tests(verdict)]
    beside = [end + step for span in spans for end in span.ends for step in (-1, 1)]
    samples = _samples([*spans, scores]) + beside
    gaps = [
        value
        for value in sorted(samples)
        if value in scores
        and (value.denominator == 1 or not whole)
        and not any(value in span for span in spans)
    ]
    if spans and gaps:
        cause = f'A score of {show(gaps[0])} has no verdict. Close the gap, or add an "otherwise".'
        raise NotAnOutline(last.line, cause)
    if not spans:
        raise refusal(last.line, "no_default")
    return PolicyVerdict(last.label, (), last.line)


def _score_tests(verdict: PolicyVerdict) -> list[ScoreTest]:
    return [way[0] for way in verdict.ways if len(way) == 1 and isinstance(way[0], ScoreTest)]


def measure_of(test: Test) -> object:
    if isinstance(test, ScoreTest):
        return "score"
    return frozenset(test.match)


def _samples(spans: list[NumberRange]) -> list[Fraction]:
    """One value from each stretch over which none of the spans changes."""
    ends = sorted({end for span in spans for end in span.ends}) or [Fraction(0)]
    between = [(low + high) / 2 for low, high in pairwise(ends)]
    return sorted([ends[0] - 1, *ends, *between, ends[-1] + 1])
