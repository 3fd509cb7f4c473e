"""Ranges of numbers: of a score, of a count, or of an age in years."""

from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class NumberRange:
    """An end that is None is unbounded; an open end is not itself included."""

    low: Fraction | None = None
    high: Fraction | None = None
    low_open: bool = False
    high_open: bool = False

    def __contains__(self, value: Fraction | int) -> bool:
        above = self.low is None or (value > self.low if self.low_open else value >= self.low)
        below = self.high is None or (value < self.high if self.high_open else value <= self.high)
        return above and below

    @property
    def ends(self) -> list[Fraction]:
        return [end for end in (self.low, self.high) if end is not None]

    @property
    def is_empty(self) -> bool:
        return len(self.ends) == 2 and sum(self.ends, Fraction()) / 2 not in self

    @property
    def comparisons(self) -> list[tuple[str, Fraction]]:
        signs = (">" if self.low_open else ">=", "<" if self.high_open else "<=")
        pairs = zip(signs, (self.low, self.high), strict=True)
        return [(sign, end) for sign, end in pairs if end is not None]

    def __and__(self, other: "NumberRange") -> "NumberRange":
        lows = [(r.low, r.low_open) for r in (self, other) if r.low is not None]
        highs = [(r.high, not r.high_open) for r in (self, other) if r.high is not None]
        low, low_open = max(lows) if lows else (None, False)
        high, high_closed = min(highs) if highs else (None, True)
        return NumberRange(low, high, low_open, not high_closed)

    @property
    def outside(self) -> "list[NumberRange]":
        below = NumberRange(high=self.low, high_open=not self.low_open)
        above = NumberRange(low=self.high, low_open=not self.high_open)
        return [span for span in (below, above) if span.ends]
