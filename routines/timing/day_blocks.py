"""The energy of a waking day, and where it puts the edges of the day's blocks."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from routines.common.choices import Zone
from routines.timing import energy_from_sleep
from routines.timing.block_edges import SUSTAINED_QUARTERS, MustCover, best_stretch, segment
from routines.timing.energy_timeline import QUARTERS, Slot, find_waking_hours, read_levels
from routines.timing.layouts import (
    MIN_BLOCK_MINUTES,
    OTHER_SHIFT_MINUTES,
    BlockSpec,
    Hours,
    usual_edges,
)
from routines.timing.local_time import (
    DAY_MINUTES,
    MINUTE,
    QUARTER,
    Span,
    clock_offset,
    instant_near,
    minute_of_day,
    wall,
)
from routines.timing.nights_and_naps import SleepPeriod


@dataclass(frozen=True)
class Energy:
    """A level for each waking quarter of an hour. `dip` is in minutes from waking."""

    levels: Sequence[float] = ()
    dip: int | None = None


def timeline_hours(timeline: Sequence[Slot], specs: Sequence[BlockSpec], usual: Hours) -> Hours:
    by_clock = read_levels(timeline)
    return _room_for_peak(specs, find_waking_hours(by_clock, usual), by_clock)


def timeline_energy(timeline: Sequence[Slot], span: Span, tz: ZoneInfo) -> Energy:
    by_clock = read_levels(timeline)
    return Energy([by_clock[minute_of_day(wall(at, tz)) // QUARTER] for at in quarters(span)])


def estimated_energy(
    span: Span, tz: ZoneInfo, usual: Hours, slept: Sequence[SleepPeriod]
) -> Energy:
    """A day far from the usual hours, as on a night shift, is given a rhythm of its own."""
    woke = minute_of_day(wall(span.start, tz))
    if abs(clock_offset(woke, usual.wake)) > OTHER_SHIFT_MINUTES:
        usual, slept = Hours(woke, woke + usual.minutes), ()
    dip = energy_from_sleep.mid_sleep(usual) + energy_from_sleep.AFTERNOON_DIP - woke
    return Energy(energy_from_sleep.estimate_levels(span, usual, slept, tz), dip % DAY_MINUTES)


def quarters(span: Span) -> list[datetime]:
    return [span.start + minute * MINUTE for minute in range(0, span.minutes, QUARTER)]


def fixed_edges(specs: Sequence[BlockSpec], span: Span, tz: ZoneInfo) -> dict[int, int]:
    """The inner edges that a layout fixes, in minutes from waking, as far as this day has room."""
    fixed = {0: 0}
    for edge in range(1, len(specs)):
        if (at := specs[edge].start or specs[edge - 1].end) is not None:
            minute, last = span.offset(instant_near(span, at, tz)), max(fixed)
            if max(fixed[last], 1) <= minute < span.minutes:
                fixed[edge] = minute
    return {edge: minute for edge, minute in fixed.items() if edge}


def cut_day(specs: Sequence[BlockSpec], span: Span, tz: ZoneInfo, energy: Energy) -> list[int]:
    """The blocks' edges in minutes from waking. A layout's fixed times come before the energy."""
    zones, dip = [spec.zone for spec in specs], energy.dip
    if span.minutes < len(specs) * MIN_BLOCK_MINUTES:
        return usual_edges(len(specs), span.minutes)
    anchors = []
    if peak := _peak(zones, energy.levels, before=dip):
        anchors.append(peak)
        if dip and zones[peak.block + 1 : -1][:1] == [Zone.RECOVERY]:
            anchors.append(MustCover(peak.block + 1, dip - 2 * QUARTER, dip + 2 * QUARTER))
    return segment(
        zones,
        minutes=span.minutes,
        marks=range(-span.start.minute % QUARTER, span.minutes, QUARTER),
        levels=energy.levels,
        fixed=fixed_edges(specs, span, tz),
        anchors=anchors,
    )


def _peak(
    zones: Sequence[Zone], levels: Sequence[float], before: int | None = None
) -> MustCover | None:
    """The best sustained energy, given to the peak block that would usually be nearest to it."""
    peaks = [index for index, zone in enumerate(zones) if zone == Zone.PEAK]
    if not peaks or not levels:
        return None
    usual = usual_edges(len(zones), len(levels))
    searched = levels[: max(before // QUARTER, 1)] if before else levels
    first = best_stretch(searched, near=usual[peaks[0]])
    block = min(peaks, key=lambda index: abs(usual[index] - first))
    return MustCover(block, first * QUARTER, (first + SUSTAINED_QUARTERS) * QUARTER)


def _room_for_peak(specs: Sequence[BlockSpec], hours: Hours, by_clock: Sequence[float]) -> Hours:
    """Widen a day whose peak is too near one end to leave room for the other blocks."""
    levels = [by_clock[at // QUARTER % QUARTERS] for at in range(hours.wake, hours.bed, QUARTER)]
    peak = _peak([spec.zone for spec in specs], levels)
    if peak is None:
        return hours
    after = len(specs) - peak.block - 1
    wake = hours.wake + min(peak.start - peak.block * MIN_BLOCK_MINUTES, 0)
    bed = max(hours.bed, hours.wake + peak.end + after * MIN_BLOCK_MINUTES)
    return Hours.between(wake, bed) if bed - wake < DAY_MINUTES else hours
