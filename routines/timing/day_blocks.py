"""Works out when a day's blocks start and end, from the member's layout, energy and sleep."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from itertools import pairwise
from statistics import fmean
from typing import Literal
from zoneinfo import ZoneInfo

from routines.common.choices import Zone
from routines.timing import energy_from_sleep
from routines.timing.block_edges import SUSTAINED_QUARTERS, Anchor, best_stretch, segment
from routines.timing.energy_timeline import QUARTERS, Slot, find_waking_hours, read_levels
from routines.timing.layouts import (
    MIN_BLOCK_MINUTES,
    OTHER_SHIFT_MINUTES,
    STANDARD,
    BlockSpec,
    Hours,
    check_layout,
    fit_hours,
    usual_edges,
    waking_hours,
)
from routines.timing.local_time import (
    DAY_MINUTES,
    MINUTE,
    QUARTER,
    Span,
    clock_offset,
    minute_instant,
    minute_of_day,
    wall,
)
from routines.timing.nights_and_naps import group_sleeps, hours_on, recent_nights, usual_hours

CurveSource = Literal["timeline", "sleep", "profile"]


@dataclass(frozen=True)
class DayBlock:
    name: str
    zone: Zone
    span: Span
    energy: int | None = None


@dataclass(frozen=True)
class EnergyPoint:
    at: datetime
    level: int


@dataclass(frozen=True)
class DayShape:
    day: date
    tz: ZoneInfo
    blocks: tuple[DayBlock, ...]
    source: Literal["layout", "default"] | CurveSource
    curve: tuple[EnergyPoint, ...] = ()
    curve_source: CurveSource | None = None
    warnings: tuple[str, ...] = ()

    @property
    def span(self) -> Span:
        return Span(self.blocks[0].span.start, self.blocks[-1].span.end)


def shape_day(
    *,
    day: date,
    tz: ZoneInfo,
    layout: Sequence[BlockSpec] | None = None,
    timeline: Sequence[Slot] = (),
    sleeps: Sequence[Span] = (),
    wake: time | None = None,
    bed: time | None = None,
) -> DayShape:
    """The blocks of the day that begins, with waking, on `day`.

    A layout's fixed times come first. Every other edge follows the timeline, else recent sleep,
    else the wake and bed times, else the defaults.
    """
    specs = layout or STANDARD
    check_layout(specs)
    hours = usual = waking_hours(wake, bed)
    source: CurveSource | None = "profile" if wake or bed else None
    slept = group_sleeps(sleeps, tz)
    nights = recent_nights(slept, day)
    if habit := usual_hours(nights, tz):
        source, usual, hours = "sleep", habit, hours_on(day, nights, habit, tz)
    if timeline:
        source, by_clock = "timeline", read_levels(timeline)
        hours = _room_for_peak(specs, find_waking_hours(by_clock, hours), by_clock)

    fitted, fixed = fit_hours(specs, hours)
    span = _waking_span(day, fitted, len(specs), tz)
    levels: list[float] = []
    dip = None
    if source == "timeline":
        levels = [by_clock[minute_of_day(wall(at, tz)) // QUARTER] for at in _quarters(span)]
    elif source and abs(clock_offset(fitted.wake, hours.wake)) <= OTHER_SHIFT_MINUTES:
        levels = energy_from_sleep.estimate_levels(span, usual, slept, tz)
        dip = (
            energy_from_sleep.mid_sleep(usual) + energy_from_sleep.AFTERNOON_DIP - fitted.wake
        ) % DAY_MINUTES

    wanted = {edge: span.offset(minute_instant(day, at, tz)) for edge, at in fixed.items()}
    blocks = _cut(specs, span, levels, wanted, dip)
    points = zip(_quarters(span), levels, strict=False)
    return DayShape(
        day=day,
        tz=tz,
        blocks=blocks,
        source="layout" if layout else source or "default",
        curve=tuple(EnergyPoint(at, round(level)) for at, level in points),
        curve_source=source if levels else None,
        warnings=tuple(
            f"{block.name} runs {block.span.label(tz)} because the clocks change."
            for spec, block in zip(specs, blocks, strict=True)
            if spec.start not in (None, wall(block.span.start, tz))
            or spec.end not in (None, wall(block.span.end, tz))
        ),
    )


def _quarters(span: Span) -> list[datetime]:
    return [span.start + minute * MINUTE for minute in range(0, span.minutes, QUARTER)]


def _waking_span(day: date, hours: Hours, blocks: int, tz: ZoneInfo) -> Span:
    start = minute_instant(day, hours.wake, tz)
    shortest = start + blocks * MIN_BLOCK_MINUTES * MINUTE
    return Span(start, max(minute_instant(day, hours.bed, tz), shortest))


def _peak(
    zones: Sequence[Zone], levels: Sequence[float], before: int | None = None
) -> Anchor | None:
    """The best sustained energy, given to the peak block that would usually be nearest to it."""
    peaks = [index for index, zone in enumerate(zones) if zone == Zone.PEAK]
    if not peaks or not levels:
        return None
    usual = usual_edges(len(zones), len(levels))
    searched = levels[: max(before // QUARTER, 1)] if before else levels
    first = best_stretch(searched, near=usual[peaks[0]])
    block = min(peaks, key=lambda index: abs(usual[index] - first))
    return Anchor(block, first * QUARTER, (first + SUSTAINED_QUARTERS) * QUARTER)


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


def _cut(
    specs: Sequence[BlockSpec],
    span: Span,
    levels: Sequence[float],
    fixed: dict[int, int],
    dip: int | None,
) -> tuple[DayBlock, ...]:
    zones = [spec.zone for spec in specs]
    anchors = []
    if peak := _peak(zones, levels, before=dip):
        anchors.append(peak)
        if dip and zones[peak.block + 1 : -1][:1] == [Zone.RECOVERY]:
            anchors.append(Anchor(peak.block + 1, dip - 2 * QUARTER, dip + 2 * QUARTER))
    marks = range(-span.start.minute % QUARTER, span.minutes, QUARTER)
    edges = segment(
        zones, minutes=span.minutes, marks=marks, levels=levels, fixed=fixed, anchors=anchors
    )
    return tuple(
        DayBlock(
            spec.name,
            spec.zone,
            span.part(start, end),
            energy=round(fmean(levels[start // QUARTER : end // QUARTER])) if levels else None,
        )
        for spec, (start, end) in zip(specs, pairwise(edges), strict=True)
    )
