"""Stacked bars for `staff/chart.html`, and a line for `staff/line_chart.html`.

Across is in percent and down is in pixels, so that text keeps its size at any width.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from itertools import accumulate, count
from math import ceil, floor, log10
from typing import Any

HEIGHT = 128
GRID_LINES = 4
BAR_SHARE = 0.64
MOST_LABELS = 6


def fortnight_to(last: date) -> list[date]:
    return [last - timedelta(days=back) for back in reversed(range(14))]


@dataclass(frozen=True)
class Chart:
    title: str
    series: Mapping[str, str]
    """Each name's tone in panels.css, from the bottom of the bar up."""
    values: Mapping[date, Sequence[float]]
    period: str = "Day"
    """What a bar's date stands for, such as "Week of"."""

    @property
    def label_every(self) -> int:
        return ceil(len(self.values) / MOST_LABELS)

    @property
    def total(self) -> float:
        return sum(map(sum, self.values.values()))

    @cached_property
    def step(self) -> int:
        """The least round distance between grid lines that fits the tallest bar."""
        tallest = max(map(sum, self.values.values()))
        steps = (digit * 10**power for power in count() for digit in (1, 2, 3, 4, 5, 8))
        return int(next(step for step in steps if step * GRID_LINES >= tallest))

    def grid(self) -> list[tuple[float, str]]:
        levels = (line * self.step for line in range(GRID_LINES + 1))
        return [(self._y(level), _short(level)) for level in levels]

    def bars(self) -> list[dict[str, Any]]:
        slot = 100 / len(self.values)
        return [
            {
                "day": day,
                "x": round(slot * (index + (1 - BAR_SHARE) / 2), 2),
                "middle": round(slot * (index + 0.5), 2),
                "width": round(slot * BAR_SHARE, 2),
                "parts": self._parts(values),
            }
            for index, (day, values) in enumerate(self.values.items())
        ]

    def _parts(self, values: Sequence[float]) -> list[dict[str, Any]]:
        stack = zip(self.series.items(), values, accumulate(values), strict=True)
        return [
            {
                "name": name,
                "tone": tone,
                "value": value,
                "y": self._y(top),
                "height": round(HEIGHT - self._y(value), 1),
            }
            for (name, tone), value, top in stack
        ]

    def _y(self, value: float) -> float:
        return round(HEIGHT * (1 - value / (self.step * GRID_LINES)), 1)


@dataclass(frozen=True)
class LineChart:
    """Its scale fits the values, since a change of 2 kg in 80 would not show from zero."""

    title: str
    values: Sequence[tuple[date, float]]
    first: date
    last: date
    covers: tuple[float, ...] = ()
    """Values that the scale must reach anyway, such as the ends of a rating's."""
    period: str = "Day"

    @cached_property
    def levels(self) -> list[float]:
        numbers = [*(value for _, value in self.values), *self.covers]
        low, high = min(numbers), max(numbers)
        least = floor(log10(max(high - low or GRID_LINES, abs(high) / 50, 0.01) / GRID_LINES))
        steps = (digit * 10.0**power for power in count(least) for digit in (1, 2, 5))
        step = next(s for s in steps if (floor(low / s) + GRID_LINES) * s >= high)
        return [(floor(low / step) + line) * step for line in range(GRID_LINES + 1)]

    def grid(self) -> list[tuple[float, str]]:
        return [(self._y(level), _short(level)) for level in self.levels]

    def points(self) -> list[dict[str, Any]]:
        """Each has the one `before` it, from which its part of the line is drawn."""
        found: list[dict[str, Any]] = []
        for day, value in self.values:
            point = {"day": day, "value": value, "x": self._x(day), "y": self._y(value)}
            found.append(point | {"before": found[-1] if found else None})
        return found

    def labels(self) -> list[tuple[float, date]]:
        days = (self.last - self.first).days
        shown = sorted({self.first + timedelta(round(days * part / 3)) for part in range(4)})
        return [(self._x(day), day) for day in shown]

    def _x(self, day: date) -> float:
        return round(5 + 90 * (day - self.first).days / max((self.last - self.first).days, 1), 2)

    def _y(self, value: float) -> float:
        low, high = self.levels[0], self.levels[-1]
        return round(HEIGHT * (high - value) / (high - low), 1)


def _short(number: float) -> str:
    for size, suffix in ((10**9, "B"), (10**6, "M"), (10**3, "k")):
        if abs(number) >= size:
            return f"{number / size:g}{suffix}"
    return f"{number:g}"
