"""When a member would sleep if the calendar were empty: their usual hours, moved by jet lag."""

from calendar import MONDAY
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from routines.timing.local_time import DAY, DAY_MINUTES, MINUTE, Span, clock_offset, minute_instant
from routines.timing.trips import Trip, zone_at
from routines.timing.usual_hours import DEFAULT_NEED, UsualHours

# With no need set, hours that leave this much sleep are taken to be the member's choice.
ENOUGH_BY_CHOICE = 7 * 60
# A body clock moves later by the larger step. It is slower to move earlier, as it must after
# flying east, and is hurried only while it is far out.
SMALL_STEP, LARGE_STEP = 60, 90
FAR_OUT = 4 * 60
DAYS_TO_ADJUST = 14
TOO_SOON = timedelta(hours=8)
# A long journey breaks the rhythm anyway, so sleep starts again this near to local hours.
LONG_JOURNEY = 5 * 60
LAG_AFTER_A_JOURNEY = 3 * 60
# Jet lag moves waking no further than this, so that each day keeps its date.
EARLIEST_WAKE, LATEST_WAKE = 3 * 60, 21 * 60


@dataclass(frozen=True)
class Night:
    """The sleep that would end on `day`. `lag` is how many minutes after local hours it is."""

    day: date
    tz: ZoneInfo
    span: Span
    need: int
    lag: int
    # Flying far to the east brings this night so soon after the last that it cannot be slept.
    is_skipped: bool = False

    @property
    def local_bed(self) -> datetime:
        return self.span.start - self.lag * MINUTE


def body_nights(
    first: date,
    last: date,
    home: ZoneInfo,
    hours: UsualHours,
    trips: Sequence[Trip],
    journeys: Sequence[Span],
) -> Iterator[Night]:
    day = _last_settled_day(first, trips)
    tz, lag = zone_at(home, trips, minute_instant(day - DAY, 0, home)), 0
    woke = minute_instant(day - DAY, hours.on(day - DAY).wake, tz)
    while day <= last:
        wake = hours.on(day).wake
        morning = minute_instant(day, wake + lag, tz)
        left, tz = tz, zone_at(home, trips, morning)
        lag = clock_offset(lag + _offset(tz, morning) - _offset(left, morning), 0)
        lag -= max(min(lag, LARGE_STEP if lag > FAR_OUT else SMALL_STEP), -LARGE_STEP)
        lately = Span(morning - DAY, morning + DAY / 2)
        if tz != left and any(j.minutes >= LONG_JOURNEY and j.overlaps(lately) for j in journeys):
            lag = max(min(lag, LAG_AFTER_A_JOURNEY), -LAG_AFTER_A_JOURNEY)
        lag = max(min(lag, max(LATEST_WAKE - wake, 0)), min(EARLIEST_WAKE - wake, 0))
        night = _night(day, tz, hours, lag)
        if day >= first:
            yield replace(night, is_skipped=tz != left and night.span.start - woke < TOO_SOON)
        day, woke = day + DAY, night.span.end


def _offset(tz: ZoneInfo, instant: datetime) -> int:
    return (instant.astimezone(tz).utcoffset() or timedelta()) // MINUTE


def _last_settled_day(day: date, trips: Sequence[Trip]) -> date:
    """A day, no later than `day`, on which no earlier change of zone is still felt."""
    changes = (edge.date() for trip in trips for edge in (trip.start, trip.end) if edge)
    for change in sorted(changes, reverse=True):
        if -2 <= (day - change).days <= DAYS_TO_ADJUST:
            day = change - 2 * DAY
    return day


def _night(day: date, tz: ZoneInfo, hours: UsualHours, lag: int) -> Night:
    evening, morning = hours.on(day - DAY), hours.on(day)
    by_the_clock = morning.wake + DAY_MINUTES - evening.bed
    need = hours.need_minutes or (
        by_the_clock if ENOUGH_BY_CHOICE <= by_the_clock < DEFAULT_NEED else DEFAULT_NEED
    )
    bed = minute_instant(day - DAY, evening.bed + lag, tz)
    wake = minute_instant(day, morning.wake + lag, tz)
    # A night that is too short starts earlier. One that the member chose to start late ends later
    # instead, unless the working week begins with it.
    is_chosen = day - DAY in hours.by_date or day.weekday() != MONDAY
    if is_chosen and evening.bed > hours.daily.bed and morning == hours.daily:
        wake = max(wake, bed + need * MINUTE)
    return Night(day, tz, Span(min(bed, wake - need * MINUTE), wake), need, lag)
