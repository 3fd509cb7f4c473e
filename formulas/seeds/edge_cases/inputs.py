"""The values worth trying for each thing that a seed reads, and rows that make its steps count."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from fractions import Fraction
from functools import cache
from itertools import islice, pairwise, product
from math import ceil, floor
from typing import Any

from formulas.language import AGE_YEARS, REVIEW_DATE, Formula
from formulas.language.findings import Fault
from formulas.language.steps import Computation
from formulas.language.tree import COMPARISONS, Apply, Constant, Node, Type, names_in, walk
from formulas.language.tree_to_function import to_function
from formulas.language.values import CONTEXT, age_in_years

DAYS = "age in days"
"""The input behind both REVIEW_DATE and AGE_YEARS."""
OLDEST_DAYS = 36_500
OTHER_TEXT = "something else"
MOST_WAYS = 100

Way = dict[str, list[Any]]
"""For some of a row's inputs, the values that they may have."""


def tests_in(steps: Iterable[Computation]) -> Iterator[tuple[Computation, Apply]]:
    for step in steps:
        for node in walk(step.tree):
            if isinstance(node, Apply) and node.op in (*COMPARISONS, "contains", "lacks"):
                yield step, node


class Inputs:
    """`options` has each input's values. The first is used where any would do."""

    def __init__(self, formula: Formula, steps: Sequence[Computation], as_of: date) -> None:
        self._as_of = as_of
        self._ways = cache(self._find_ways)
        self._types = {f.name: f.type for f in formula.fields if f.name in formula.used_fields}
        self._labels = {field.name: list(field.values) for field in formula.fields}
        self.of_row = [*self._types, *[DAYS] * formula.needs_dates]
        self.of_subject = [CONTEXT + name for name in sorted(formula.attributes)]
        self._tests: dict[str, list[Apply]] = {name: [] for name in self.of_row + self.of_subject}
        for _, test in tests_in(steps):
            if (name := _only_input(test)) in self._tests and len(self._tests[name]) < MOST_WAYS:
                self._tests[name].append(test)
        self.options = {name: list(dict.fromkeys(self._options(name))) for name in self._tests}

    def day(self, days: int) -> date:
        return self._as_of - timedelta(days=days)

    def edges(self, name: str) -> list[tuple[Any, Any]]:
        """Neighbouring values that the seed may treat differently."""
        options, tests = self.options[name], self._tests[name]
        if self._types.get(name) in ("enum", "bool"):
            return list(pairwise(self._labels[name] if self._types[name] == "enum" else options))
        if options[0] == OTHER_TEXT:
            return [(OTHER_TEXT, text) for text in options[1:]]
        return [
            (low, high)
            for low, high in pairwise(sorted(options))
            if not tests
            or any(self._holds(t, name, low) != self._holds(t, name, high) for t in tests)
        ]

    def rows_for(self, step: Computation) -> Iterator[tuple[Any, ...]]:
        """Rows, in the order of `of_row`, that are likely to add something to the step."""
        for way in self._ways(step.tree, wanted=True):
            values = [
                way[name][: 1 if name == DAYS else None] if name in way else self.options[name][:1]
                for name in self.of_row
            ]
            yield from islice(product(*values), MOST_WAYS)

    def _options(self, name: str) -> list[Any]:
        kind, tests = self._types.get(name), self._tests[name]
        if kind == "bool":
            return [False, True]
        if kind == "enum":
            # A value that no rule asks for can't hide the effect of another field.
            labels = self._labels[name]
            return [min(labels, key=lambda v: sum(self._holds(t, name, v) for t in tests)), *labels]
        if name == DAYS:
            return [0, *sorted(days for test in tests for days in self._turning_days(test))]
        named = [node for test in tests for node in walk(test) if isinstance(node, Constant)]
        texts = [node.value for node in named if node.type is Type.TEXT]
        if texts or kind == "string":
            return [OTHER_TEXT, *texts]
        numbers = [node.value for node in named if node.type is Type.NUMBER]
        step = Fraction(1, 10)
        near = {
            value
            for n in numbers
            for value in (
                (ceil(n) - 1, ceil(n), floor(n) + 1) if kind == "int" else (n - step, n, n + step)
            )
        }
        return [1, *sorted(value for value in near or {0} if value >= min([0, *numbers]) * 2)]

    def _turning_days(self, test: Apply) -> tuple[int, ...]:
        """The last day before a test of age changes its answer, and the first day after."""
        fresh = self._holds(test, DAYS, 0)
        turn = bisect_left(
            range(OLDEST_DAYS), True, key=lambda n: self._holds(test, DAYS, n) != fresh
        )
        return (turn - 1, turn) if turn < OLDEST_DAYS else ()

    def _holds(self, node: Node, name: str, value: Any) -> bool:
        scope = {name: value}
        if name == DAYS:
            day = self.day(value)
            scope = {REVIEW_DATE: day, AGE_YEARS: age_in_years(day, self._as_of)}
        try:
            return bool(to_function(node)(scope))
        except Fault:
            return False

    def _find_ways(self, node: Node, *, wanted: bool) -> list[Way]:
        """What makes a node true or other than 0, or the opposite. It only guides the search."""
        if (name := _only_input(node)) in self.of_row:
            values = [
                each for each in self.options[name] if self._holds(node, name, each) == wanted
            ]
            return [{name: values}] if values else []
        if not isinstance(node, Apply):
            return [] if isinstance(node, Constant) and bool(node.value) != wanted else [{}]
        if node.op == "not":
            return self._ways(node.args[0], wanted=not wanted)
        if node.op == "case":
            found: list[Way] = []
            unmet: list[Way] = [{}]
            for test, value in zip(node.args[:-1:2], node.args[1::2], strict=True):
                met = _all_of([unmet, self._ways(test, wanted=True)])
                found += _all_of([met, self._ways(value, wanted=wanted)])
                unmet = _all_of([unmet, self._ways(test, wanted=False)])
            return found + _all_of([unmet, self._ways(node.args[-1], wanted=wanted)])
        parts = [self._ways(arg, wanted=wanted) for arg in node.args]
        if (node.op in ("and", "*", "/")) == wanted:
            return _all_of(parts)
        return [way for part in parts for way in part]


def _only_input(node: Node) -> str:
    names = {DAYS if name in (REVIEW_DATE, AGE_YEARS) else name for name in names_in(node)}
    return names.pop() if len(names) == 1 else ""


def _all_of(parts: Iterable[list[Way]]) -> list[Way]:
    found: list[Way] = [{}]
    for part in parts:
        joined = (
            one
            | {
                name: [v for v in other[name] if name not in one or v in one[name]]
                for name in other
            }
            for other, one in product(part, found)
        )
        found = list(islice((way for way in joined if all(way.values())), MOST_WAYS))
    return found
