"""Sets of values that an expression might take, and arithmetic on them.

Bounds may hold values that can't occur, but they must never lack one that can.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from formulas.language.findings import Fault
from formulas.language.values import Number, bounded

End = Number | float  # Only ever a float for the two infinities.
MAX_LISTED = 64


@dataclass(frozen=True)
class Interval:
    """Any number from `low` to `high`, and perhaps null."""

    low: End
    high: End
    null: bool = False


@dataclass(frozen=True)
class Linear:
    """A constant plus multiples of unfinished sums.

    Kept in this form, `GOOD - BAD` remembers that one document can't add the most to both.
    """

    constant: Number
    weights: Mapping[str, Number]


class Anything:
    """Any value at all, null included."""


Bounds = frozenset[Any] | Interval | Linear | Anything

ANYTHING = Anything()
ANY_NUMBER = Interval(-math.inf, math.inf)
EITHER = frozenset({True, False})


def exactly(value: Any) -> Bounds:
    return ANYTHING if isinstance(value, list | dict) else frozenset({value})


def between(low: End, high: End) -> Bounds:
    try:
        low, high = (end if isinstance(end, float) else bounded(end) for end in (low, high))
    except Fault:
        return ANY_NUMBER
    return frozenset({low}) if low == high else Interval(low, high)


def interval_of(bounds: Bounds) -> Interval:
    if isinstance(bounds, Interval):
        return bounds
    if isinstance(bounds, frozenset):
        numbers = [value for value in bounds if value is not None]
        if all(isinstance(number, int | Fraction) for number in numbers):
            return Interval(min(numbers, default=0), max(numbers, default=0), None in bounds)
    return Interval(-math.inf, math.inf, null=True)


def may_be_null(bounds: Bounds) -> bool:
    return None in bounds if isinstance(bounds, frozenset) else interval_of(bounds).null


def union(alternatives: Sequence[Bounds]) -> Bounds:
    if all(isinstance(each, frozenset) for each in alternatives):
        return frozenset().union(*(each for each in alternatives if isinstance(each, frozenset)))
    if ANYTHING in alternatives:
        return ANYTHING
    intervals = [interval_of(each) for each in alternatives]
    low, high = (
        min(interval.low for interval in intervals),
        max(interval.high for interval in intervals),
    )
    return Interval(low, high, any(interval.null for interval in intervals))


def times(left: End, right: End) -> End:
    return 0 if left == 0 or right == 0 else left * right


def weighted(terms: Iterable[tuple[Number, Interval]]) -> Interval:
    low: End = 0
    high: End = 0
    for weight, interval in terms:
        ends = times(weight, interval.low), times(weight, interval.high)
        low, high = low + min(ends), high + max(ends)
    return Interval(low, high)


def arithmetic(op: str, intervals: Sequence[Interval]) -> Bounds:
    first, last = intervals[0], intervals[-1]
    if op in ("+", "-", "negate"):
        weights = {"+": (1, 1), "-": (1, -1), "negate": (-1,)}[op]
        result = weighted(zip(weights, intervals, strict=True))
        return between(result.low, result.high)
    if op == "*":
        corners = [times(a, b) for a in (first.low, first.high) for b in (last.low, last.high)]
        return between(min(corners), max(corners))
    if op == "/" and not last.low <= 0 <= last.high:
        ends = [0 if isinstance(end, float) else 1 / Fraction(end) for end in (last.high, last.low)]
        return arithmetic("*", [first, Interval(ends[0], ends[1])])
    if op in ("min", "max"):
        pick = min if op == "min" else max
        return between(
            pick(interval.low for interval in intervals),
            pick(interval.high for interval in intervals),
        )
    if op == "abs":
        return between(max(first.low, -first.high, 0), max(-first.low, first.high))
    if op == "round" and (len(intervals) == 1 or last.low >= 0):
        return between(first.low - Fraction(1, 2), first.high + Fraction(1, 2))
    return ANY_NUMBER


def comparison(op: str, difference: Interval) -> frozenset[bool]:
    """What `left op right` can be, given the span of `left - right`."""
    low, high = difference.low, difference.high
    signs = {"<": low < 0, "=": low <= 0 <= high, ">": high > 0}
    accepted = "<>" if op == "!=" else op
    return frozenset(sign in accepted for sign, possible in signs.items() if possible)
