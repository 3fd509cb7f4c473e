"""Looks for the smallest sets of rows that fall just either side of each of a seed's rules."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice, product, zip_longest
from math import inf
from operator import ne
from typing import Any, NamedTuple

from formulas.language import REVIEW_DATE, Formula, Result
from formulas.language.findings import Fault
from formulas.language.steps import Computation, StepCompiler
from formulas.language.tree import Apply, Constant, Node, Type, names_in
from formulas.language.tree_to_function import to_function
from formulas.language.values import CONTEXT, plain
from formulas.seeds.edge_cases.inputs import DAYS, Inputs, tests_in
from holistic.errors import Invalid

COPIES = (1, 2, 3, 4, 5, 7, 10, 15, 25, 50, 100)
MOST_KINDS = 14
ROUNDS = 8
# These bound the work, whatever the seed's size.
MOST_TRIED = 300
MOST_TERMS = 2_000_000

Row = tuple[Any, ...]


@dataclass(frozen=True)
class Subject:
    """A made-up subject. Its values are in the order of `Inputs.of_subject` and `of_row`."""

    attributes: Row
    rows: tuple[tuple[Row, int], ...] = ()

    @property
    def size(self) -> int:
        return sum(count for _, count in self.rows)

    def plus(self, row: Row, count: int) -> "Subject":
        counts = Counter(dict(self.rows))
        counts[row] += count
        return Subject(self.attributes, tuple(sorted((+counts).items())))


class Rank(NamedTuple):
    """How well a subject shows one side of a test. The least is the best."""

    is_wrong: bool
    is_idle: bool
    """Whether its verdict would be the same if the test went the other way."""
    gap: float
    size: tuple[int, int]


Pair = tuple[Subject, Subject]


class Search:
    def __init__(self, formula: Formula, as_of: date) -> None:
        self._formula, self._as_of = formula, as_of
        self.deciding = {formula.verdict_name, *formula.depends_on(formula.verdict_name)}
        self._steps = [s for s in StepCompiler(formula.seed).steps if s.name in self.deciding]
        self.inputs = inputs = Inputs(formula, self._steps, as_of)
        self._terms = 0
        self._results: dict[Subject, Result | None] = {}
        self._blank = Subject(tuple(inputs.options[name][0] for name in inputs.of_subject))
        self._rows = self._telling_rows()
        by_effect: dict[tuple[Any, ...], Row] = {}
        for row in self._rows:
            by_effect.setdefault(self._totals(row), row)
        self._kinds = list(by_effect.values())[:MOST_KINDS]
        self._on_edges: list[Subject] = []
        self.result(self._blank)
        for count, row in product(COPIES, self._kinds):
            self.result(self._blank.plus(row, count))

    def thresholds(self) -> Iterator[tuple[Computation, Apply]]:
        """The comparisons of totals on which the verdict depends."""
        for step, test in tests_in(step for step in self._steps if not step.per_row):
            is_computed = not all(name.startswith(CONTEXT) for name in names_in(test))
            if is_computed and all(arg.type is Type.NUMBER for arg in test.args):
                yield step, test

    def written(self, subject: Subject) -> tuple[list[dict[str, Any]], dict[str, Any]]:
        """The subject's rows and context, as JSON."""
        rows = []
        for values, count in subject.rows:
            row = dict(zip(self.inputs.of_row, values, strict=True))
            if DAYS in row:
                row[REVIEW_DATE] = self.inputs.day(row.pop(DAYS))
            rows += [{name: plain(value) for name, value in row.items()}] * count
        attributes = zip(self.inputs.of_subject, subject.attributes, strict=True)
        return rows, {name.removeprefix(CONTEXT): plain(value) for name, value in attributes}

    def result(self, subject: Subject) -> Result | None:
        """None if the seed can't judge it, or the search has used up its allowance."""
        if subject not in self._results:
            cost = self._formula.cost(subjects=1, rows=len(subject.rows)) + subject.size
            if not self._afford(cost):
                return None
            rows, context = self.written(subject)
            try:
                found = self._formula.evaluate(rows, context=context, as_of=self._as_of)
            except Invalid:
                found = None
            self._results[subject] = found
        return self._results[subject]

    def around_threshold(self, step: Computation, test: Apply) -> Pair | None:
        """The closest subjects that fail and meet the test, where that settles the verdict."""
        if not self._afford(len(self._results) * 10):
            return None
        fails, meets = (self._closest(step, test, holds=holds) for holds in (False, True))
        if fails is None or meets is None:
            return None
        self._on_edges += [fails, meets]
        return fails, meets

    def around_value(self, name: str, one: Any, other: Any) -> Pair | None:
        """Two subjects that differ only in this input, and get different verdicts."""
        bases = list(dict.fromkeys([self._blank, *self._on_edges]))
        if name in self.inputs.of_subject:
            at = self.inputs.of_subject.index(name)
            pairs = [
                (
                    Subject(_put(each.attributes, at, one), each.rows),
                    Subject(_put(each.attributes, at, other), each.rows),
                )
                for each in [*bases, *self._results]
            ]
        else:
            at = self.inputs.of_row.index(name)
            twins = dict.fromkeys((_put(row, at, one), _put(row, at, other)) for row in self._rows)
            plainest = sorted(twins, key=lambda pair: self._oddness(pair[0]))
            unlike = (pair for pair in plainest if self._totals(pair[0]) != self._totals(pair[1]))
            pairs = [
                (base.plus(first, count), base.plus(second, count))
                for (first, second), base, count in product(islice(unlike, 4), bases, COPIES)
            ]
        pairs.sort(key=lambda pair: (pair[0].size, len(pair[0].rows)))
        for pair in pairs[:MOST_TRIED]:
            first, second = map(self.result, pair)
            if first and second and first.verdict != second.verdict:
                return pair
        return None

    def _afford(self, terms: int) -> bool:
        self._terms += terms
        return self._terms <= MOST_TERMS

    def _totals(self, row: Row) -> tuple[Any, ...]:
        found = self.result(self._blank.plus(row, 1))
        return tuple(found.exact[s.name] for s in self._steps if s.per_row) if found else ()

    def _telling_rows(self) -> list[Row]:
        """Rows that add something, taking the steps in turns."""
        turns = zip_longest(*(self.inputs.rows_for(s) for s in self._steps if s.per_row))
        rows = dict.fromkeys(row for turn in turns for row in turn if row is not None)
        return [row for row in islice(rows, MOST_TRIED) if any(self._totals(row))]

    def _oddness(self, row: Row) -> int:
        usual = (self.inputs.options[name][0] for name in self.inputs.of_row)
        return sum(map(ne, row, usual))

    def _closest(self, step: Computation, test: Apply, *, holds: bool) -> Subject | None:
        """Climb from the best subjects so far, by adding, removing and changing rows."""
        rank = self._ranking(step, test, holds=holds)
        ranks: dict[Subject, Rank] = {}
        climbed: set[Subject] = set()
        for rounds_left in reversed(range(ROUNDS)):
            for subject, found in self._results.items():
                if found and subject not in ranks:
                    ranks[subject] = rank(subject, found)
            in_order = sorted(ranks, key=ranks.__getitem__)
            is_found = bool(in_order) and not any(ranks[in_order[0]][:2])
            if is_found and (in_order[0] in climbed or not rounds_left):
                return in_order[0]
            # A test often matters only beside another, whose cases may have been found already.
            starts = in_order if is_found or rounds_left % 2 else [*self._on_edges[::-1], *in_order]
            for subject in [each for each in starts if each not in climbed][: 1 if is_found else 3]:
                climbed.add(subject)
                for neighbour in self._neighbours(subject, far=not is_found):
                    self.result(neighbour)
        return None

    def _ranking(
        self, step: Computation, test: Apply, *, holds: bool
    ) -> Callable[[Subject, Result], Rank]:
        left, right, outcome = map(to_function, (*test.args, test))
        verdict, cost = self._formula.verdict_name, self._formula.cost(subjects=1, rows=0)
        flipped = [
            (each.name, to_function(_fixed(each.tree, test, not holds)))
            for each in self._steps[self._steps.index(step) :]
            if not each.per_row
        ]

        def rank(subject: Subject, found: Result) -> Rank:
            scope = found.exact | dict(zip(self.inputs.of_subject, subject.attributes, strict=True))
            try:
                is_wrong, gap = outcome(scope) != holds, abs(left(scope) - right(scope))
            except (Fault, TypeError):
                return Rank(is_wrong=True, is_idle=True, gap=inf, size=(0, 0))
            try:
                for name, function in flipped if not is_wrong and self._afford(cost) else ():
                    scope[name] = function(scope)
            except Fault:  # With the test flipped, no rule applies.
                scope[verdict] = None
            is_idle = scope[verdict] == found.exact[verdict]
            return Rank(is_wrong, is_idle, gap, (subject.size, len(subject.rows)))

        return rank

    def _neighbours(self, subject: Subject, *, far: bool) -> Iterator[Subject]:
        fewer = [subject.plus(row, -1) for row, _ in subject.rows]
        yield from fewer
        yield from (each.plus(row, 1) for each in (subject, *fewer) for row in self._kinds)
        counts: Sequence[int] = COPIES[1:7] if far else (2,)
        yield from (subject.plus(row, count) for row in self._kinds for count in counts)
        if not far:
            return
        for at, name in enumerate(self.inputs.of_subject):
            for value in self.inputs.options[name][:MOST_KINDS]:
                yield Subject(_put(subject.attributes, at, value), subject.rows)
        for (row, count), (at, name) in product(subject.rows, enumerate(self.inputs.of_row)):
            for value in self.inputs.options[name][:MOST_KINDS]:
                yield subject.plus(row, -count).plus(_put(row, at, value), count)


def _put(values: Row, at: int, value: Any) -> Row:
    return (*values[:at], value, *values[at + 1 :])


def _fixed(node: Node, test: Apply, value: bool) -> Node:
    """The tree, with one test's answer given."""
    if node is test:
        return Constant(value, Type.FLAG)
    if isinstance(node, Apply):
        return Apply(node.op, [_fixed(arg, test, value) for arg in node.args], node.type)
    return node
