"""The blocks that a day is cut into, and the waking hours that they fill."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import time
from itertools import accumulate, pairwise
from typing import Self

from routines.common.choices import Zone
from routines.timing.local_time import (
    DAY_MINUTES,
    QUARTER,
    clock_offset,
    format_time,
    minute_of_day,
)

MIN_BLOCKS = 3
MAX_BLOCKS = 7
MIN_BLOCK_MINUTES = 45
MIN_WAKING_MINUTES = 6 * 60
# Fixed times further than this from where the member's hours would put them are another shift.
OTHER_SHIFT_MINUTES = 4 * 60


@dataclass(frozen=True)
class BlockSpec:
    name: str
    zone: Zone
    start: time | None = None
    end: time | None = None


STANDARD = (
    BlockSpec("Morning Block", Zone.MAINTENANCE),
    BlockSpec("Peak Energy Block", Zone.PEAK),
    BlockSpec("Mid-day Slump", Zone.RECOVERY),
    BlockSpec("Evening Routine", Zone.MAINTENANCE),
    BlockSpec("Wind Down", Zone.RECOVERY),
)

# The hours in which a block may start for its name to be true, and what to call it in others.
OTHER_HEADINGS = {
    "Morning Block": (range(12), "Start of the Day"),
    "Mid-day Slump": (range(9, 17), "Energy Dip"),
    "Evening Routine": (range(13, 24), "Later in the Day"),
}


def heading_of(name: str, start: time) -> str:
    """The format fixes the blocks' names, but a night worker should not read "Morning" at 16:30."""
    hours, other = OTHER_HEADINGS.get(name, (range(24), name))
    return name if start.hour in hours else other


@dataclass(frozen=True)
class Hours:
    """Waking and bed, in wall-clock minutes from the day's midnight. Bed may be past 1440."""

    wake: int
    bed: int

    @classmethod
    def between(cls, wake: int, bed: int) -> Self:
        wake %= DAY_MINUTES
        return cls(wake, wake + (bed - wake) % DAY_MINUTES)

    @property
    def minutes(self) -> int:
        return self.bed - self.wake


DEFAULT_HOURS = Hours(6 * 60, 22 * 60)


def waking_hours(wake: time | None, bed: time | None) -> Hours:
    """A member's stated hours. One of the two alone implies a day of the default length."""
    if wake is not None:
        first = minute_of_day(wake)
        last = first + DEFAULT_HOURS.minutes if bed is None else minute_of_day(bed)
        return Hours.between(first, last)
    if bed is not None:
        return Hours.between(minute_of_day(bed) - DEFAULT_HOURS.minutes, minute_of_day(bed))
    return DEFAULT_HOURS


def check_waking_hours(wake: time | None, bed: time | None) -> None:
    if waking_hours(wake, bed).minutes < MIN_WAKING_MINUTES:
        raise ValueError(
            f"Bed time must be at least {MIN_WAKING_MINUTES // 60} hours after waking."
        )


def check_layout(specs: Sequence[BlockSpec]) -> None:
    if not MIN_BLOCKS <= len(specs) <= MAX_BLOCKS:
        raise ValueError(f"A layout has {MIN_BLOCKS} to {MAX_BLOCKS} blocks, not {len(specs)}.")
    names = [spec.name.strip().casefold() for spec in specs]
    if not all(names) or len(set(names)) < len(names):
        raise ValueError("Each block needs a name of its own.")
    for spec in specs:
        if spec.zone not in list(Zone):
            raise ValueError(f"The zone of {spec.name} must be maintenance, peak or recovery.")
    for before, after in pairwise(specs):
        if before.end is not None and after.start is not None and before.end != after.start:
            raise ValueError(
                f"{after.name} must start when {before.name} ends, at {format_time(before.end)}."
            )
    _check_room(specs)


def _check_room(specs: Sequence[BlockSpec]) -> None:
    fixed = _fixed_edges(specs)
    for (first, start), (last, end) in pairwise(fixed.items()):
        if end - start < (last - first) * MIN_BLOCK_MINUTES:
            names = " and ".join(spec.name for spec in specs[first:last])
            raise ValueError(
                f"Too little time for {names}: a block lasts {MIN_BLOCK_MINUTES} minutes or more."
            )
    if fixed:
        first, last = min(fixed), max(fixed)
        outside = (first + len(specs) - last) * MIN_BLOCK_MINUTES
        if fixed[last] - fixed[first] + outside > DAY_MINUTES:
            raise ValueError("The blocks' times must be in order and fit in 24 hours.")


def _fixed_edges(specs: Sequence[BlockSpec]) -> dict[int, int]:
    """Rising wall-clock minutes by edge. Edge n starts block n, and the last one ends the day."""
    starts = [*(spec.start for spec in specs), None]
    ends = [None, *(spec.end for spec in specs)]
    fixed: dict[int, int] = {}
    minute = 0
    for edge, (start, end) in enumerate(zip(starts, ends, strict=True)):
        if (at := start or end) is not None:
            minute += (minute_of_day(at) - minute) % DAY_MINUTES
            fixed[edge] = minute
    return fixed


def usual_edges(blocks: int, minutes: int) -> list[int]:
    """Edges when nothing is known of energy: 3, 3, 3, 3 and 4 hours of a 16-hour day."""
    shares = [3] * (blocks - 1) + [4]
    return [minutes * share // sum(shares) for share in accumulate(shares, initial=0)]


def fit_hours(specs: Sequence[BlockSpec], hours: Hours) -> tuple[Hours, dict[int, int]]:
    """Move or stretch the waking hours to hold a layout's fixed edges, and return both."""
    fixed = _fixed_edges(specs)
    if not fixed:
        return hours, {}
    first, last, count = min(fixed), max(fixed), len(specs)
    lead_in = min(usual_edges(count, hours.minutes)[first], first * 3 * 60)
    expected = hours.wake + lead_in - lead_in % QUARTER
    drift = clock_offset(fixed[first], expected)
    fixed = {edge: minute - fixed[first] + expected + drift for edge, minute in fixed.items()}
    latest_wake = fixed[first] - first * MIN_BLOCK_MINUTES
    earliest_bed = fixed[last] + (count - last) * MIN_BLOCK_MINUTES
    inside = first > 0 and hours.wake <= latest_wake and earliest_bed <= hours.bed
    shift = 0 if inside or abs(drift) <= OTHER_SHIFT_MINUTES else drift
    if shift and last > first:
        hours = Hours(hours.wake, min(hours.bed, fixed[last] + (count - last) * 3 * 60 - shift))
    wake = fixed.get(0, max(min(hours.wake + shift, latest_wake), earliest_bed - DAY_MINUTES))
    bed = fixed.get(count, min(max(hours.bed + shift, earliest_bed), wake + DAY_MINUTES))
    midnight = wake - wake % DAY_MINUTES
    return (
        Hours(wake - midnight, bed - midnight),
        {edge: minute - midnight for edge, minute in fixed.items()},
    )
