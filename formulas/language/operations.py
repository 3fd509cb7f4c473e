"""What each operation does to values. The evaluator and the bounds both use this table."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from formulas.language.findings import Fault, shown
from formulas.language.limits import MAX_DENOMINATOR_BITS, MAX_DIGITS
from formulas.language.values import (
    Number,
    bounded,
    fold,
    plain,
    to_date,
    to_flag,
    to_number,
    to_text,
)

Operation = Callable[..., Any]


def _strict(function: Operation) -> Operation:
    def apply(*args: Any) -> Any:
        for arg in args:
            if arg is None:
                raise Fault("null_value", "A value in this arithmetic is missing (null).")
        try:
            return function(*args)
        except ZeroDivisionError:
            raise Fault("division_by_zero", "Division by zero.") from None

    return apply


def _comparison(function: Operation) -> Operation:
    def compare(left: Any, right: Any) -> Any:
        if left is None or right is None:
            return False
        if type(left) is str:
            return function(fold(left), fold(right))
        return function(left, right)

    return compare


def _nullable(function: Operation) -> Operation:
    return lambda value: None if value is None else function(value)


def _power(base: Number, exponent: int) -> Number:
    if base.denominator.bit_length() * abs(exponent) > MAX_DENOMINATOR_BITS:
        raise Fault("too_large", "The power is too large to compute.")
    return bounded((base if exponent >= 0 else Fraction(base)) ** exponent)


def round_half_away(number: Number, digits: Number = 0) -> Number:
    if digits.denominator != 1 or not -MAX_DIGITS <= digits <= MAX_DIGITS:
        raise Fault("type_error", f"round() takes a whole number of digits, up to {MAX_DIGITS}.")
    scale = Fraction(10) ** int(digits)
    size = math.floor(abs(number * scale) + Fraction(1, 2)) / scale
    return bounded(size if number >= 0 else -size)


def _length(value: Any) -> int:
    return len(value if isinstance(value, list | range) else to_text(value))


def _contains(whole: Any, part: Any) -> bool:
    if whole is None or part is None:
        return False
    pieces = whole if isinstance(whole, list | range) else [whole]
    return any(fold(part) in fold(to_text(piece)) for piece in pieces if piece is not None)


def _gap(*source: Any) -> Any:
    matched = f"{shown(plain(source[0]))}" if source else "these values"
    raise Fault("case_gap", f'No rule matches {matched}, and there is no "else".')


OPERATIONS: dict[str, Operation] = {
    "+": _strict(operator.add),
    "-": _strict(operator.sub),
    "*": _strict(lambda left, right: bounded(left * right)),
    "/": _strict(lambda left, right: bounded(left / Fraction(right))),
    "//": _strict(lambda left, right: bounded(left // right)),
    "%": _strict(operator.mod),
    "**": _strict(_power),
    "negate": _strict(operator.neg),
    "abs": _strict(abs),
    "min": _strict(min),
    "max": _strict(max),
    "round": _strict(round_half_away),
    "len": _strict(_length),
    "=": _comparison(operator.eq),
    "!=": _comparison(operator.ne),
    "<": _comparison(operator.lt),
    "<=": _comparison(operator.le),
    ">": _comparison(operator.gt),
    ">=": _comparison(operator.ge),
    "contains": _contains,
    "lacks": lambda whole, part: None not in (whole, part) and not _contains(whole, part),
    "missing": lambda value: value is None,
    "not": operator.not_,
    "gap": _gap,
    "flag as number": _nullable(int),
    "list as flag": bool,
    "as number": _nullable(to_number),
    "as text": _nullable(to_text),
    "as flag": _nullable(to_flag),
    "as date": _nullable(to_date),
}
