"""Sleep records as nights and naps, and the hours that a member usually keeps."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from operator import attrgetter
from statistics import median
from zoneinfo import ZoneInfo

from holistic.accounts.travel import ZoneAt
from holistic.tables.rows import Check, checked
from routines.timing.layouts import MIN_WAKING_MINUTES, Hours
from routines.timing.local_time import (
    DAY_MINUTES,
    MINUTE,
    QUARTER,
    Span,
    clock_offset,
    minute_of_day,
    wall,
)

SAME_SLEEP_GAP = timedelta(hours=1)
RECENT_NIGHTS = 7
# A shorter "night" is a nap on a day when the wearable was off, and says nothing of habits.
MIN_NIGHT_MINUTES = 3 * 60


@dataclass(frozen=True)
class SleepPeriod:
    span: Span
    minutes_asleep: int
    day: date
    is_nap: bool


def group_sleeps(
    records: Iterable[Span], tz: ZoneInfo | ZoneAt, check: Check = lambda: None
) -> list[SleepPeriod]:
    """Records under an hour apart are one sleep; the longest that ends on a day is its night."""
    merged: list[tuple[Span, timedelta]] = []
    for record in checked(sorted(records, key=attrgetter("start")), check):
        if merged and record.start - merged[-1][0].end < SAME_SLEEP_GAP:
            span, asleep = merged[-1]
            if record.end > span.end:
                added = record.end - max(record.start, span.end)
                merged[-1] = Span(span.start, record.end), asleep + added
        else:
            merged.append((record, record.end - record.start))

    def day_of(span: Span) -> date:
        return span.end.astimezone(tz(span.end) if callable(tz) else tz).date()

    nights = {day_of(span): span for span, _ in sorted(merged, key=lambda sleep: sleep[1])}
    return [
        SleepPeriod(span, asleep // MINUTE, day_of(span), is_nap=nights[day_of(span)] != span)
        for span, asleep in checked(merged, check)
    ]


def recent_nights(sleeps: Iterable[SleepPeriod], day: date) -> list[SleepPeriod]:
    """The last full nights up to the one that ends on `day`, oldest first."""
    return [
        sleep
        for sleep in sleeps
        if not sleep.is_nap and sleep.day <= day and sleep.minutes_asleep >= MIN_NIGHT_MINUTES
    ][-RECENT_NIGHTS:]


def usual_hours(nights: Sequence[SleepPeriod], tz: ZoneInfo) -> Hours | None:
    """Median wake and bed times, so that one late night does not move the day."""
    if not nights:
        return None
    hours = Hours.between(
        _clock_median([minute_of_day(wall(night.span.end, tz)) for night in nights]),
        _clock_median([minute_of_day(wall(night.span.start, tz)) for night in nights]),
    )
    return hours if MIN_WAKING_MINUTES <= hours.minutes <= DAY_MINUTES - MIN_NIGHT_MINUTES else None


def _clock_median(minutes: Sequence[int]) -> int:
    centre = min(reversed(minutes), key=lambda m: sum(abs(clock_offset(o, m)) for o in minutes))
    middle = centre + median(clock_offset(minute, centre) for minute in minutes)
    return round(middle / QUARTER) * QUARTER
