"""The second layer of a day: when the member sleeps, and so when each day begins and ends."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from routines.common.choices import EventKind
from routines.timing import sleep_wording
from routines.timing.body_clock import Night, body_nights
from routines.timing.busy_time import BusyTime
from routines.timing.local_time import DAY, Span
from routines.timing.naps import UnderWay, plan_nap
from routines.timing.sleep_options import (
    Gap,
    SleepOption,
    gaps_for_sleep,
    instant,
    is_last_lost,
    minute,
    sleep_options,
    within,
)
from routines.timing.sleep_search import choose_sleeps, dates_searched
from routines.timing.trips import Trip, zone_at
from routines.timing.usual_hours import UsualHours

# Events this many days either side of a date can move its sleep. Trips, and the journeys that go
# with them, can do so from longer before.
EVENT_DAYS = 7
TRIP_DAYS = 30
# The way back from night work begins only when this many free nights follow.
FREE_NIGHTS = 2
# A sleep reaches back this far to meet a day that has already ended.
EARLY_NIGHT = 3 * 60


@dataclass(frozen=True)
class WakingDay:
    """`before` and `after` touch `span`. Either is None where the calendar leaves no sleep.

    Where an event breaks one of those sleeps, the rest of it is in `other_parts`.
    """

    day: date
    tz: ZoneInfo
    span: Span
    before: Span | None
    after: Span | None
    naps: tuple[Span, ...] = ()
    other_parts: tuple[Span, ...] = ()
    warnings: tuple[str, ...] = ()
    # Why the hours are not the usual ones. They ask for no action.
    notes: tuple[str, ...] = ()

    @property
    def sleep(self) -> list[Span]:
        return sorted(filter(None, (self.before, self.after, *self.naps, *self.other_parts)))


def plan_sleep(
    days: Iterable[date],
    *,
    home: ZoneInfo,
    hours: UsualHours,
    busy: BusyTime,
    trips: Sequence[Trip] = (),
    doses: Sequence[time] = (),
    wakes: Mapping[date, datetime] | None = None,
    beds: Mapping[date, datetime] | None = None,
    under_way: Mapping[date, UnderWay] | None = None,
) -> dict[date, WakingDay]:
    """`wakes` and `beds` are the starts and ends of days that can no longer move, by date.

    `doses` are the times of medications, which a lie-in or an early night avoids.
    """
    asked = sorted(days)
    if not asked:
        return {}
    wakes, beds = wakes or {}, beds or {}
    first, last = dates_searched(asked[0], asked[-1] + DAY)
    journeys = [event.span for event in busy.events if event.kind == EventKind.TRAVEL]
    ahead = last + FREE_NIGHTS * DAY
    nights = {n.day: n for n in body_nights(first, ahead, home, hours, trips, journeys)}
    gaps = gaps_for_sleep(busy.spans)

    def options(day: date, bed: datetime | None, wake: datetime | None) -> list[SleepOption]:
        following = [nights[day + timedelta(n + 1)] for n in range(FREE_NIGHTS)]
        back_to = following[0] if is_last_lost(nights[day], following, gaps) else None
        found = sleep_options(
            nights[day], gaps, back_to=back_to, doses=doses, earliest_bed=bed, fixed_wake=wake
        )
        return [_from(minute(bed), sleep, gaps) for sleep in found] if bed else found

    free = {day: options(day, None, None) for day in nights if day <= last}
    sleeps = choose_sleeps(nights, free)
    # Edges that are where they would be put anyway change nothing, so time's passing moves no plan.
    fixed = {day: (beds.get(day - DAY), wakes.get(day)) for day in free}
    if any(not _agrees(sleep, *fixed[day]) for day, sleep in sleeps.items()):
        held = {day: options(day, *edges) for day, edges in fixed.items() if any(edges)}
        sleeps = choose_sleeps(nights, free | held)

    def waking_day(day: date) -> WakingDay:
        before, after = sleeps[day], sleeps[day + DAY]
        span = Span(wakes.get(day, instant(before.wake)), beds.get(day, instant(after.bed)))
        tz = _zone_of(nights[day], span, home, trips)
        room = within(gaps, minute(span.start), minute(span.end))
        nap = plan_nap(before, after, room, (under_way or {}).get(day))
        warnings = (
            *sleep_wording.poor_sleep(before, nights[day], busy.events, tz),
            *sleep_wording.long_awake(before, nap, after, busy.events),
            *sleep_wording.poor_sleep(after, nights[day + DAY], busy.events, tz),
        )
        return WakingDay(
            day,
            tz,
            span,
            before=before.spans[-1] if before.parts else None,
            after=after.spans[0] if after.parts else None,
            naps=(nap,) if nap else (),
            other_parts=(*before.spans[:-1], *after.spans[1:]),
            warnings=warnings,
            notes=tuple(sleep_wording.explanations(nights[day], before, nap, after)),
        )

    return {day: waking_day(day) for day in asked}


def _agrees(sleep: SleepOption, bed: datetime | None, wake: datetime | None) -> bool:
    return bed in (None, instant(sleep.bed)) and wake in (None, instant(sleep.wake))


def _from(bed: int, sleep: SleepOption, gaps: Sequence[Gap]) -> SleepOption:
    """The sleep, begun at `bed` if that is a little earlier and nothing is in the way."""
    extra = sleep.bed - bed
    if not sleep.parts or extra > EARLY_NIGHT or within(gaps, bed, sleep.bed) != [(bed, sleep.bed)]:
        return sleep
    parts = ((bed, sleep.parts[0][1]), *sleep.parts[1:])
    return sleep._replace(bed=bed, parts=parts, minutes=sleep.minutes + extra)


def _zone_of(night: Night, span: Span, home: ZoneInfo, trips: Sequence[Trip]) -> ZoneInfo:
    """Where the middle of the day is spent, unless the day would begin on another date there."""
    tz = zone_at(home, trips, span.start + (span.end - span.start) / 2)
    return tz if span.start.astimezone(tz).date() == night.day else night.tz
