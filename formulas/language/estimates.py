"""Sets of values that an expression might take, and arithmetic on them.

An estimate may hold values that can't occur. It must never lack one that can.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from formulas.language.findings import Fault
from formulas.language.values import Number, bounded

Bound = Number | float  # Only ever a float for the two infinities.
MAX_LISTED = 64


@dataclass(frozen=True)
class Span:
    """Any number from `low` to `high`, and perhaps null."""

    low: Bound
    high: Bound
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


Estimate = frozenset[Any] | Span | Linear | Anything

ANYTHING = Anything()
ANY_NUMBER = Span(-math.inf, math.inf)
EITHER = frozenset({True, False})


def exactly(value: Any) -> Estimate:
    return ANYTHING if isinstance(value, list | dict) else frozenset({value})


def between(low: Bound, high: Bound) -> Estimate:
    try:
        low, high = (end if isinstance(end, float) else bounded(end) for end in (low, high))
    except Fault:
        return ANY_NUMBER
    return frozenset({low}) if low == high else Span(low, high)


def span_of(estimate: Estimate) -> Span:
    if isinstance(estimate, Span):
        return estimate
    if isinstance(estimate, frozenset):
        numbers = [value for value in estimate if value is not None]
        if all(isinstance(number, int | Fraction) for number in numbers):
            return Span(min(numbers, default=0), max(numbers, default=0), None in estimate)
    return Span(-math.inf, math.inf, null=True)


def may_be_null(estimate: Estimate) -> bool:
    return None in estimate if isinstance(estimate, frozenset) else span_of(estimate).null


def union(estimates: Sequence[Estimate]) -> Estimate:
    if all(isinstance(each, frozenset) for each in estimates):
        return frozenset().union(*(each for each in estimates if isinstance(each, frozenset)))
    if ANYTHING in estimates:
        return ANYTHING
    spans = [span_of(each) for each in estimates]
    low, high = min(span.low for span in spans), max(span.high for span in spans)
    return Span(low, high, any(span.null for span in spans))


def times(left: Bound, right: Bound) -> Bound:
    return 0 if left == 0 or right == 0 else left * right


def weighted(terms: Iterable[tuple[Number, Span]]) -> Span:
    low: Bound = 0
    high: Bound = 0
    for weight, span in terms:
        ends = times(weight, span.low), times(weight, span.high)
        low, high = low + min(ends), high + max(ends)
    return Span(low, high)


def arithmetic(op: str, spans: Sequence[Span]) -> Estimate:
    first, last = spans[0], spans[-1]
    if op in ("+", "-", "negate"):
        weights = {"+": (1, 1), "-": (1, -1), "negate": (-1,)}[op]
        result = weighted(zip(weights, spans, strict=True))
        return between(result.low, result.high)
    if op == "*":
        corners = [times(a, b) for a in (first.low, first.high) for b in (last.low, last.high)]
        return between(min(corners), max(corners))
    if op == "/" and not last.low <= 0 <= last.high:
        ends = [0 if isinstance(end, float) else 1 / Fraction(end) for end in (last.high, last.low)]
        return arithmetic("*", [first, Span(ends[0], ends[1])])
    if op in ("min", "max"):
        pick = min if op == "min" else max
        return between(pick(span.low for span in spans), pick(span.high for span in spans))
    if op == "abs":
        return between(max(first.low, -first.high, 0), max(-first.low, first.high))
    if op == "round" and (len(spans) == 1 or last.low >= 0):
        return between(first.low - Fraction(1, 2), first.high + Fraction(1, 2))
    return ANY_NUMBER


def comparison(op: str, difference: Span) -> frozenset[bool]:
    """What `left op right` can be, given the span of `left - right`."""
    low, high = difference.low, difference.high
    signs = {"<": low < 0, "=": low <= 0 <= high, ">": high > 0}
    accepted = "<>" if op == "!=" else op
    return frozenset(sign in accepted for sign, possible in signs.items() if possible)
