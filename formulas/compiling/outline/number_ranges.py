"""Ranges of numbers, and the ways an agenda writes them."""

import re
from dataclasses import dataclass
from fractions import Fraction

from formulas.compiling.outline.words import SIGNED, number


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


_N = rf"(?P<n>{SIGNED})"
_M = rf"(?P<m>{SIGNED})"
_UP = "more|higher|above|greater|over|up|older|longer"
_DOWN = "less|lower|below|fewer|under|newer"
_FORMS = [
    (sign, re.compile(pattern, re.I))
    for sign, pattern in [
        ("..", rf"between {_N} and {_M}"),
        ("..", rf"(?:from )?{_N}(?: ?- ?| to | through | up to ){_M}"),
        (">=", rf"(?:>=|at least|at or above|no (?:less|fewer) than|(?:a )?minimum of) ?{_N}"),
        (">=", rf"(?:(?:{_UP}) than or equal to|(?:meets|equals|reaches) or exceeds) {_N}"),
        (">=", rf"{_N}(?: ?\+| (?:or|and) (?:{_UP})\b)"),
        ("<=", rf"(?:<=|at most|at or below|no more than|up to|within|not exceed) ?{_N}"),
        ("<=", rf"(?:{_DOWN}) than or equal to {_N}"),
        ("<=", rf"{_N} (?:or|and) (?:{_DOWN})\b"),
        (">=", rf"(?:reach(?:es)?|hits) {_N}"),
        (">", rf"(?:>|above|over|beyond|exceed(?:s|ing)?|(?:{_UP}) than) ?{_N}"),
        ("<", rf"(?:<|below|under|(?:{_DOWN}) than) ?{_N}"),
        ("=", rf"(?:==?|exactly|equals|equal to) ?{_N}"),
    ]
]
_JOINER = re.compile(r",? (?:and|but|to) (?:is )?|, ", re.I)


def take_range(text: str) -> tuple[NumberRange, str] | None:
    """The range that `text` starts with, and the text after it."""
    first = _take_one(text)
    if first and len(first[0].ends) == 1 and (joiner := _JOINER.match(first[1])):
        second = _take_one(first[1][joiner.end() :])
        if second and len(second[0].ends) == 1:
            lower, upper = sorted((first[0], second[0]), key=lambda span: span.low is None)
            if lower.low is not None and upper.high is not None:
                return NumberRange(lower.low, upper.high, lower.low_open, upper.high_open), second[
                    1
                ]
    return first


def _take_one(text: str) -> tuple[NumberRange, str] | None:
    matches = [(match, sign) for sign, form in _FORMS if (match := form.match(text))]
    if not matches:
        return None
    match, sign = max(matches, key=lambda found: found[0].end())
    n, rest = number(match["n"]), text[match.end() :]
    if sign == "..":
        return NumberRange(n, number(match["m"])), rest
    low, high = (None if "<" in sign else n), (None if ">" in sign else n)
    return NumberRange(low, high, low_open=sign == ">", high_open=sign == "<"), rest
