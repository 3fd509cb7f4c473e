"""Reads a request's energy timeline into levels, and finds the waking hours that it implies."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby, pairwise
from statistics import fmean
from typing import Annotated

from pydantic import Field, field_validator

from holistic.text.lenient import Foreign
from routines.timing.layouts import Hours
from routines.timing.local_time import DAY_MINUTES, QUARTER, clock_offset, minute_of_day
from routines.timing.parse_times import ClockTime

MAX_SLOTS = 2 * DAY_MINUTES
MAINTENANCE_LEVEL = 50

# Lengths below are in quarter hours.
QUARTERS = DAY_MINUTES // QUARTER
SHORTEST_NIGHT, USUAL_NIGHT, LONGEST_NIGHT = 6 * 4, 8 * 4, 10 * 4
# A night that is less than this many points below the day is only noise.
MIN_CONTRAST = 6


class Slot(Foreign):
    time: ClockTime
    energy_level: float = Field(ge=0, le=100, allow_inf_nan=False)
    # Senders disagree on the zones' names, so only the level is used.
    zone: str | None = None

    @field_validator("energy_level", mode="before")
    @classmethod
    def _refuse_booleans(cls, value: object) -> object:
        if isinstance(value, bool):
            raise ValueError("Give a number from 0 to 100")
        return value


Timeline = Annotated[list[Slot], Field(max_length=MAX_SLOTS)]


def read_levels(slots: Sequence[Slot]) -> list[float]:
    """A level for each quarter hour from midnight, with straight lines across the gaps."""
    readings = defaultdict(list)
    for slot in slots:
        readings[minute_of_day(slot.time) // QUARTER].append(slot.energy_level)
    known = {quarter: fmean(values) for quarter, values in sorted(readings.items())}
    gaps = list(pairwise([*known, min(known) + QUARTERS]))
    levels = [0.0] * QUARTERS
    for first, last in gaps:
        slope = (known[last % QUARTERS] - known[first]) / (last - first)
        for quarter in range(first, last):
            levels[quarter % QUARTERS] = known[first] + slope * (quarter - first)

    # A timeline of the waking hours alone leaves the night out.
    first, last = max(gaps, key=lambda gap: gap[1] - gap[0])
    given = _stretch(levels, last, first + QUARTERS + 1)
    if last - first > SHORTEST_NIGHT and len(known) > 1 and not _holds_a_night(given):
        for quarter in range(first + 1, last):
            levels[quarter % QUARTERS] = min(known.values()) / 2
    return levels


def _stretch(levels: Sequence[float], first: int, last: int) -> list[float]:
    return [levels[quarter % QUARTERS] for quarter in range(first, last)]


def _holds_a_night(levels: Sequence[float]) -> bool:
    limit = min(MAINTENANCE_LEVEL, (min(levels) + max(levels)) / 2)
    runs = groupby(levels, key=lambda level: level < limit)
    return any(low and len(list(run)) >= SHORTEST_NIGHT for low, run in runs)


def find_waking_hours(levels: Sequence[float], usual: Hours) -> Hours:
    """What lies outside the lowest stretch of about eight hours; `usual` if none stands out."""

    def depth(start: int) -> tuple[float, int]:
        total = sum(_stretch(levels, start, start + USUAL_NIGHT))
        return round(total, 6), abs(clock_offset(start * QUARTER, usual.bed))

    bed = min(range(QUARTERS), key=depth)
    wake = bed + USUAL_NIGHT
    night = fmean(_stretch(levels, bed, wake))
    contrast = fmean(_stretch(levels, wake, bed + QUARTERS)) - night
    if contrast < MIN_CONTRAST:
        return usual

    def rise(quarter: int) -> float:
        return (levels[quarter % QUARTERS] - night) / contrast

    # Give back the edges that look like day, then take in neighbours that look like night.
    while wake - bed > SHORTEST_NIGHT and rise(wake - 1) > 0.5:
        wake -= 1
    while wake - bed > SHORTEST_NIGHT and rise(bed) > 0.5:
        bed += 1
    while wake - bed < LONGEST_NIGHT and rise(wake) < 0.1:
        wake += 1
    return Hours.between(wake * QUARTER, bed * QUARTER)
