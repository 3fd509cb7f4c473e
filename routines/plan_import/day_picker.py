"""A reader takes one day at a time from a file that has several."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from routines.plan_import.find_dates import FoundDate


@dataclass(frozen=True)
class DayInFile:
    name: str
    dates: list[FoundDate]


@dataclass
class DayPicker:
    """It counts the days in the file's order, across its weeks, and picks the `wanted` one."""

    wanted: int = 0
    days: list[DayInFile] = field(default_factory=list)
    left_out: list[tuple[str, str]] = field(default_factory=list)
    _is_inside: bool = False

    @contextmanager
    def among(self, days: list[DayInFile]) -> Iterator[int | None]:
        """The position of the day to read in the block, if it is one of these."""
        if self._is_inside:
            self.left_out += [(f"“{d.name}”", "it is a day within another day") for d in days[1:]]
            yield 0
            return
        position = self.wanted - len(self.days)
        self.days += days
        self._is_inside = True
        try:
            yield position if 0 <= position < len(days) else None
        finally:
            self._is_inside = False
