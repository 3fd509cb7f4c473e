"""Sleep records as nights and naps, and the hours that a member usually keeps."""

from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from operator import attrgetter
from statistics import median
from zoneinfo import ZoneInfo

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
LONGEST_WAKING = timedelta(hours=2)
NIGHT_BEGINS, NIGHT_ENDS = time(22), time(7)
RECENT_NIGHTS = 7
# A shorter "night" is a nap on a day when the wearable was off, and says nothing of habits.
MIN_NIGHT_MINUTES = 3 * 60


@dataclass(frozen=True)
class SleepPeriod:
    span: Span
    minutes_asleep: int
    day: date
    is_nap: bool


@dataclass(slots=True)
class _Spell:
    start: datetime
    end: datetime
    asleep: timedelta
    is_nap: bool


def group_sleeps(
    records: Iterable[Span],
    tz: ZoneInfo | Callable[[datetime], tzinfo],
    check: Check = lambda: None,
    *,
    naps: Set[Span] = frozenset(),
) -> list[SleepPeriod]:
    """Records with a short waking between them are one sleep.

    The longest that ends on a day is its night, unless it is one of the `naps`.
    """

    def local(at: datetime) -> datetime:
        return at.astimezone(tz(at) if callable(tz) else tz)

    merged: list[_Spell] = []
    for spell in checked(_unbroken(records, naps), check):
        merged.append(spell)
        while len(merged) > 1 and _is_one_sleep(merged[-2], merged[-1], local):
            later = merged.pop()
            merged[-1].end = later.end
            merged[-1].asleep += later.asleep
    shortest_first = sorted(merged, key=attrgetter("asleep"))
    nights = {local(each.end).date(): each for each in shortest_first if not each.is_nap}
    sleeps = []
    for each in checked(merged, check):
        span, day = Span(each.start, each.end), local(each.end).date()
        sleeps.append(SleepPeriod(span, each.asleep // MINUTE, day, nights.get(day) is not each))
    return sleeps


def _unbroken(records: Iterable[Span], naps: Set[Span]) -> list[_Spell]:
    """Overlapping records as one. It is a nap if naps make up most of it."""
    spells: list[_Spell] = []
    longest_nap = timedelta()
    for record in sorted(records, key=attrgetter("start")):
        if not spells or record.start >= spells[-1].end:
            spells.append(_Spell(record.start, record.end, timedelta(), is_nap=False))
            longest_nap = timedelta()
        spell = spells[-1]
        spell.end = max(spell.end, record.end)
        spell.asleep = spell.end - spell.start
        if naps and record in naps:
            longest_nap = max(longest_nap, record.end - record.start)
        spell.is_nap = 2 * longest_nap > spell.asleep
    return spells


def _is_one_sleep(first: _Spell, second: _Spell, local: Callable[[datetime], datetime]) -> bool:
    waking = second.start - first.end
    if first.is_nap != second.is_nap or waking > LONGEST_WAKING:
        return False
    if waking < SAME_SLEEP_GAP:
        return True
    # A doze in the evening or after breakfast is a nap. Those who work nights sleep by day.
    clocks = (local(first.end).time(), local(second.start).time())
    is_at_night = not any(NIGHT_ENDS < clock < NIGHT_BEGINS for clock in clocks)
    is_long = min(first.end - first.start, second.end - second.start) >= LONGEST_WAKING
    return not first.is_nap and (is_at_night or is_long)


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
