"""Warnings: things that a seed may do, but seldom means to."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise, product
from typing import Any

from formulas.language.bounds import Bounds, Interval, interval_of
from formulas.language.bounds_evaluation import BoundsEvaluator
from formulas.language.findings import Fault, Finding, shown
from formulas.language.program import Program
from formulas.language.schema import Seed
from formulas.language.steps import Computation
from formulas.language.tree import Apply, Constant, Name, Node, cut_points, names_in, outcomes, walk
from formulas.language.tree_to_function import to_function
from formulas.language.unread_bounds import field_bounds
from formulas.language.values import fold, plain

MAX_PROBE_TESTS = 20_000

_COMMON_WORDS = """
a about all also am an and any are as at be been but by can did do for from had has have he her
him his i if in is it its me my no not of on or our she so that the their them there they this to
us very was we were what when which will with would you your
"""
_KEEP_WHOLE = ("+", "-", "*", "negate", "abs", "min", "max", "coalesce", "%")


def warnings(seed: Seed, program: Program) -> Iterator[Finding]:
    common = set(_COMMON_WORDS.split())
    for index, keyword in enumerate(seed.filter.keywords):
        if common.issuperset(fold(keyword).split()):
            message = f"{shown(keyword)} is in nearly every document, so it filters nothing out."
            yield _warning("broad_keyword", f"filter.keywords[{index}]", message)
    for index, field in enumerate(program.fields):
        if field.name not in program.reader.used:
            message = f"No step uses {field.name}, so it can't change the verdict."
            yield _warning("unused_field", f"extract.fields[{index}]", message)
    for path, name, literal in free_text_tests(program):
        message = f"{name} is free text, which will hardly ever equal {shown(literal)}."
        yield _warning("free_text_test", path, f"{message} Use an enum or a bool.")
    yield from _case_warnings(program)


def free_text_tests(program: Program) -> list[tuple[str, str, str]]:
    free = {field.name for field in program.fields if field.type == "string"}
    tests = []
    for step in program.steps:
        for node in walk(step.tree):
            match node:
                case Apply(
                    "=" | "!=", [Name(name), Constant(text)] | [Constant(text), Name(name)]
                ) if name in free and text:
                    tests.append((step.path, name, text))
    return tests


def _warning(code: str, path: str, message: str) -> Finding:
    return Finding("warning", code, path, message)


def _case_warnings(program: Program) -> Iterator[Finding]:
    scope = {field.name: field_bounds(field) for field in program.fields}
    whole = {field.name for field in program.fields if field.type == "int"}
    evaluator = BoundsEvaluator(scope)
    for step in program.steps:
        if any(
            isinstance(n, Apply) and n.op == "case" and _ends_in_null(n) for n in walk(step.tree)
        ):
            message = "A CASE has no ELSE. Where no WHEN matches it is null, which is no number."
            yield _warning("case_gap", step.path, message)
        if step.op == "case" and not step.per_row and isinstance(step.tree, Apply):
            yield from _rule_warnings(step, step.tree.args, evaluator, whole)
        scope[step.name] = evaluator.bounds(step.tree)
        if step.per_row:
            term = interval_of(scope[step.name])
            scope[step.name] = Interval(
                -math.inf if term.low < 0 else 0, math.inf if term.high > 0 else 0
            )
        if _is_whole(step.tree, whole):
            whole.add(step.name)


def _ends_in_null(case: Apply) -> bool:
    return isinstance(case.args[-1], Constant) and case.args[-1].value is None


def _is_whole(tree: Node, whole: set[str]) -> bool:
    return all(
        (isinstance(leaf, Constant) and isinstance(leaf.value, int))
        or (isinstance(leaf, Name) and leaf.name in whole)
        or (isinstance(leaf, Apply) and leaf.op in ("flag as number", "len", "//"))
        or (
            isinstance(leaf, Apply)
            and leaf.op in _KEEP_WHOLE
            and all(_is_whole(arg, whole) for arg in leaf.args)
        )
        for leaf in outcomes(tree)
    )


def _rule_warnings(
    step: Computation, args: Sequence[Node], evaluator: BoundsEvaluator, whole: set[str]
) -> Iterator[Finding]:
    tests, results = args[:-1:2], [*args[1::2], args[-1]]
    reached = _reached(tests, evaluator, whole)
    for index, result in enumerate(results):
        if isinstance(result, Apply) and result.op == "gap":
            if index in reached:
                example = ", ".join(f"{k} is {shown(plain(v))}" for k, v in reached[index].items())
                message = f"No rule of {step.name} matches when {example or 'all of them fail'}."
                yield _warning("case_gap", f"{step.path}.rules", f'{message} Add an "else".')
        elif index not in reached:
            label = shown(plain(result.value)) if isinstance(result, Constant) else "its value"
            message = f"No rows can reach this rule, so it never gives {label}."
            yield _warning("unreachable_verdict", f"{step.path}.rules[{index}]", message)


def _reached(
    tests: Sequence[Node], evaluator: BoundsEvaluator, whole: set[str]
) -> dict[int, dict[str, Any]]:
    """The rules that can be the first to match, each with an example if one was found."""
    names = list(dict.fromkeys(name for test in tests for name in names_in(test)))
    probes, budget = [], MAX_PROBE_TESTS // max(1, len(names_in(Apply("or", tests))))
    for name in names:
        values = _probes(cut_points(tests, name), evaluator.scope.get(name), name in whole)
        budget = budget // len(values) if values else 0
        if not budget:
            return _reached_roughly(tests, evaluator)
        probes.append(values)
    functions = [to_function(test) for test in tests]
    reached: dict[int, dict[str, Any]] = {}
    for probe in product(*probes):
        scope = dict(zip(names, probe, strict=True))
        try:
            first = next((i for i, test in enumerate(functions) if test(scope)), len(tests))
        except Fault:
            continue
        reached.setdefault(first, scope)
    return reached


def _reached_roughly(
    tests: Sequence[Node], evaluator: BoundsEvaluator
) -> dict[int, dict[str, Any]]:
    truths = [*map(evaluator.truth, tests), frozenset({True})]
    last = next(index for index, truth in enumerate(truths) if False not in truth)
    return {index: {} for index in range(last + 1) if True in truths[index]}


def _probes(cuts: list[Any] | None, bounds: Bounds | None, whole: bool) -> list[Any]:
    """A value from every stretch that the rules treat alike; none if that can't be known."""
    if isinstance(bounds, frozenset):
        return sorted(bounds, key=str)
    if not cuts or not isinstance(bounds, Interval):
        return []
    if whole:
        points = {math.floor(cut) + step for cut in cuts for step in (-1, 0, 1)}
    else:
        points = {
            *cuts,
            cuts[0] - 1,
            cuts[-1] + 1,
            *(Fraction(a + b, 2) for a, b in pairwise(cuts)),
        }
    points |= {end for end in (bounds.low, bounds.high) if not isinstance(end, float)}
    return sorted(point for point in points if bounds.low <= point <= bounds.high)
