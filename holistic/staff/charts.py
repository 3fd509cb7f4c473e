"""Stacked bars by day, for `staff/chart.html`.

Across is in percent and down is in pixels, so that text keeps its size at any width.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from itertools import accumulate, count
from typing import Any

HEIGHT = 128
GRID_LINES = 4
BAR_SHARE = 0.64


def fortnight_to(last: date) -> list[date]:
    return [last - timedelta(days=back) for back in reversed(range(14))]


@dataclass(frozen=True)
class Chart:
    title: str
    series: Mapping[str, str]
    """Each name's tone in panels.css, from the bottom of the bar up."""
    values: Mapping[date, Sequence[float]]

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


def _short(number: int) -> str:
    for size, suffix in ((10**9, "B"), (10**6, "M"), (10**3, "k")):
        if number >= size:
            return f"{number / size:g}{suffix}"
    return str(number)
