"""Evaluates a tree whose names are known only by their bounds."""

import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from itertools import product

from formulas.language.bounds import (
    ANY_NUMBER,
    ANYTHING,
    EITHER,
    MAX_LISTED,
    Bounds,
    Interval,
    Linear,
    arithmetic,
    comparison,
    exactly,
    interval_of,
    may_be_null,
    union,
    weighted,
)
from formulas.language.findings import Fault
from formulas.language.operations import OPERATIONS
from formulas.language.tree import COMPARISONS, Apply, Constant, Name, Node, Type
from formulas.language.values import Number, bounded

_EXACT_ON_INTERVALS = ("+", "-", "*", "negate", "abs", "min", "max")


class BoundsEvaluator:
    """`may_fail` is set once some value of the names could end in an error."""

    def __init__(
        self,
        scope: Mapping[str, Bounds],
        resolve: Callable[[Linear], Bounds] = lambda _: ANY_NUMBER,
    ) -> None:
        self.scope = scope
        self.may_fail = False
        self._resolve = resolve

    def bounds(self, node: Node) -> Bounds:
        if isinstance(node, Constant):
            return exactly(node.value)
        if isinstance(node, Name):
            return self.scope.get(node.name, ANYTHING)
        if node.op == "case":
            return self._case(node.args)
        if node.op in ("and", "or"):
            return self._junction(node.args, decisive=node.op == "or")
        args = [self.bounds(arg) for arg in node.args]
        if node.op == "coalesce":
            return self._coalesce([self.resolved(arg) for arg in args])
        return self._linear(node.op, args) or self._apply(node, [self.resolved(a) for a in args])

    def resolved(self, bounds: Bounds) -> Bounds:
        return self._resolve(bounds) if isinstance(bounds, Linear) else bounds

    def truth(self, node: Node) -> frozenset[bool]:
        values = self.bounds(node)
        return frozenset(map(bool, values)) if isinstance(values, frozenset) else EITHER

    def _case(self, args: Sequence[Node]) -> Bounds:
        reached = []
        for test, value in zip(args[:-1:2], args[1::2], strict=True):
            truth = self.truth(test)
            if True in truth:
                reached.append(self.bounds(value))
            if False not in truth:
                break
        else:
            reached.append(self.bounds(args[-1]))
        return reached[0] if len(reached) == 1 else union([self.resolved(e) for e in reached])

    def _junction(self, args: Sequence[Node], *, decisive: bool) -> Bounds:
        found: frozenset[bool] = frozenset()
        for arg in args:
            truth = self.truth(arg)
            found |= truth & {decisive}
            if (not decisive) not in truth:
                return found
        return found | {not decisive}

    def _coalesce(self, args: Sequence[Bounds]) -> Bounds:
        reached: list[Bounds] = []
        for arg in args:
            if isinstance(arg, Interval):
                reached.append(Interval(arg.low, arg.high))
            else:
                reached.append(arg - {None} if isinstance(arg, frozenset) else arg)
            if not may_be_null(arg):
                return union(reached)
        return union([*reached, exactly(None)])

    def _linear(self, op: str, args: Sequence[Bounds]) -> Bounds | None:
        """The operation on linear forms, where it can be done without losing anything."""
        forms = [form for arg in args if (form := _form(arg))]
        if len(forms) < len(args) or not any(form.weights for form in forms):
            return None
        first, last = forms[0], forms[-1]
        if op in COMPARISONS:
            difference = _combine([(1, first), (-1, last)])
            return difference and comparison(op, interval_of(self._resolve(difference)))
        if op in ("+", "-"):
            return _combine([(1, first), (1 if op == "+" else -1, last)])
        if op == "negate":
            return _combine([(-1, first)])
        if op == "*" and not (first.weights and last.weights):
            return _combine([(first.constant, last) if last.weights else (last.constant, first)])
        if op == "/" and not last.weights and last.constant:
            return _combine([(1 / Fraction(last.constant), first)])
        return None

    def _apply(self, node: Apply, args: Sequence[Bounds]) -> Bounds:
        listed = [arg for arg in args if isinstance(arg, frozenset)]
        if len(listed) == len(args) and math.prod(map(len, listed)) <= MAX_LISTED:
            return self._each(node.op, listed)
        if node.op == "gap":
            self.may_fail = True
            return frozenset()
        intervals = [interval_of(arg) for arg in args]
        if node.op in COMPARISONS and node.args[0].type is node.args[1].type is Type.NUMBER:
            truth = comparison(node.op, weighted([(1, intervals[0]), (-1, intervals[1])]))
            return truth | {False} if intervals[0].null or intervals[1].null else truth
        if node.op in (*COMPARISONS, "not", "missing"):
            return EITHER
        safe = node.op in _EXACT_ON_INTERVALS or (node.op, len(args)) == ("round", 1)
        safe |= node.op == "/" and not intervals[1].low <= 0 <= intervals[1].high
        safe |= node.op == "round" and intervals[-1].low == intervals[-1].high in range(20)
        self.may_fail |= not safe or any(interval.null for interval in intervals)
        if node.type is Type.NUMBER and node.op not in ("as number", "flag as number"):
            return arithmetic(node.op, intervals)
        return ANYTHING

    def _each(self, op: str, args: Sequence[frozenset[object]]) -> Bounds:
        results = set()
        for values in product(*args):
            try:
                results.add(OPERATIONS[op](*values))
            except Fault:
                self.may_fail = True
        return frozenset(results)


def _form(bounds: Bounds) -> Linear | None:
    if isinstance(bounds, frozenset) and len(bounds) == 1:
        (value,) = bounds
        return Linear(value, {}) if isinstance(value, int | Fraction) else None
    return bounds if isinstance(bounds, Linear) else None


def _combine(terms: Sequence[tuple[Number, Linear]]) -> Linear | None:
    weights: dict[str, Number] = {}
    try:
        for factor, form in terms:
            for name, weight in form.weights.items():
                weights[name] = bounded(weights.get(name, 0) + factor * weight)
        return Linear(bounded(sum(factor * form.constant for factor, form in terms)), weights)
    except Fault:
        return None
