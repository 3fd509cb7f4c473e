"""A field's values in many rows, which pass through an expression as if they were one value.

Arithmetic is exact: whole numerators over one denominator. A comparison that isn't the same for
every row raises `Disagreement`, so that the caller can part the rows and try each side again.
"""

import math
import operator
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from formulas.language.values import Number

Array = NDArray[Any]


class Disagreement(Exception):
    def __init__(self, side: Array) -> None:
        self.side = side


class Column:
    """Values held as `keys`, which are in the same order as the values that they stand for."""

    def __init__(
        self, keys: Array, value_of: Callable[[Any], Any], ratio: tuple[Array, int] | None = None
    ) -> None:
        self.keys = keys
        self.value_of = value_of
        self._ratio = ratio

    def ratio(self) -> tuple[Array, int]:
        """Numerators and their denominator. They are dear, and comparisons do without."""
        if self._ratio is None:
            distinct, places = np.unique(self.keys, return_inverse=True)
            pairs = [self.value_of(key).as_integer_ratio() for key in distinct.tolist()]
            common = math.lcm(*{below for _, below in pairs})
            numerators = np.array([above * (common // below) for above, below in pairs], object)
            self._ratio = _fitted(numerators, _size(numerators))[places], common
        return self._ratio

    def bands(self, cuts: Sequence[Any]) -> Array:
        """A number for each key, the same where no comparison with a cut tells them apart."""
        ordered = np.sort(self.keys)
        sides = (bisect_left, bisect_right)
        starts = {find(ordered, cut, key=self.value_of) for cut in cuts for find in sides}
        edges = ordered[sorted(starts - {len(ordered)})]
        return np.searchsorted(edges, self.keys, side="right")


class Series:
    def __init__(self, column: Column, rows: Array | slice = slice(None)) -> None:
        self._column = column
        self._rows = rows
        self._keys = column.keys[rows]

    def part(self, side: Array) -> "Series":
        rows = side if isinstance(self._rows, slice) else self._rows[side]
        return Series(self._column, rows)

    @cached_property
    def _numerators(self) -> Array:
        return self._column.ratio()[0][self._rows]

    @property
    def numerator(self) -> "Series":
        return _over(self._numerators, 1)

    @property
    def denominator(self) -> int:
        return self._column.ratio()[1]

    def total(self) -> Fraction:
        numerators = self._times(1, room=len(self._keys))
        return Fraction(int(numerators.sum()), self.denominator)

    def values(self) -> list[Fraction]:
        return [Fraction(above, self.denominator) for above in self._numerators.tolist()]

    def _times(self, factor: int, *, room: int) -> Array:
        """The numerators times `factor`, in a type that holds `room` times as much again."""
        size = _size(self._numerators) * factor * room
        return _fitted(self._numerators, size) * factor

    def __add__(self, other: "Series | Number") -> "Series":
        other = _series(other)
        common = math.lcm(self.denominator, other.denominator)
        left, right = (each._times(common // each.denominator, room=2) for each in (self, other))
        return _over(left + right, common)

    def __mul__(self, other: "Series | Number") -> "Series":
        other = _series(other)
        left = self._times(1, room=_size(other._numerators))
        return _over(left * other._times(1, room=1), self.denominator * other.denominator)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Series":
        return _over(-self._numerators, self.denominator)

    def __abs__(self) -> "Series":
        return _over(abs(self._numerators), self.denominator)

    def __floor__(self) -> "Series":
        return _over(self._times(1, room=self.denominator) // self.denominator, 1)

    def __sub__(self, other: "Series | Number") -> "Series":
        return self + -other

    def __rsub__(self, other: Number) -> "Series":
        return -self + other

    def __truediv__(self, other: Number) -> "Series":
        return self * Fraction(1, other)

    def __floordiv__(self, other: Number) -> "Series":
        return math.floor(self / other)

    def __mod__(self, other: Number) -> "Series":
        return self - self // other * other

    def __pow__(self, exponent: int) -> "Series":
        return _over(self._numerators.astype(object) ** exponent, self.denominator**exponent)

    def __lt__(self, other: object) -> bool:
        return self._agreed(operator.lt, other)

    def __gt__(self, other: object) -> bool:
        return self._agreed(operator.gt, other)

    def __le__(self, other: object) -> bool:
        return not self > other

    def __ge__(self, other: object) -> bool:
        return not self < other

    def __eq__(self, other: object) -> bool:
        return self <= other and self >= other

    @cached_property
    def _ends(self) -> list[Any]:
        return [self._column.value_of(key) for key in (self._keys.min(), self._keys.max())]

    def _agreed(self, test: Callable[[Any, Any], bool], other: object) -> bool:
        value_of = self._column.value_of
        if isinstance(other, Series):
            if value_of is not other._column.value_of:
                return (self - other)._agreed(test, 0)
            return Series(Column(self._keys - other._keys, float))._agreed(test, 0)
        first, last = (test(end, other) for end in self._ends)
        if first == last:
            return first
        ordered = np.sort(self._keys)
        edge = bisect_left(ordered, True, key=lambda key: test(value_of(key), other) == last)
        raise Disagreement(self._keys < ordered[edge])


def _over(numerators: Array, denominator: int) -> Series:
    column = Column(
        numerators, lambda above: Fraction(int(above), denominator), (numerators, denominator)
    )
    return Series(column)


def _series(value: Series | Number) -> Series:
    if isinstance(value, Series):
        return value
    return _over(np.array([value.numerator], object), value.denominator)


def _size(numerators: Array) -> int:
    return max(int(numerators.max()), -int(numerators.min()), 1)


def _fitted(numerators: Array, size: int) -> Array:
    """Machine integers wrap round silently, so they are used only where `size` fits in one."""
    return numerators.astype(np.int64 if size < 2**63 else object, copy=False)
