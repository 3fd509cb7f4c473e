"""Merges the overlapping records of a sleep file into nights and naps."""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from holistic.accounts.travel import ZoneAt
from holistic.tables.rows import Check, checked
from routines.timing.local_time import MINUTE, YEARS, Span, zoned
from routines.timing.nights_and_naps import group_sleeps

LONGEST_SLEEP = timedelta(hours=24)
MAX_RECORDS = 200_000


@dataclass(frozen=True, slots=True)
class SleepRecord:
    span: Span
    source: str
    minutes_asleep: int | None = None
    score: int | None = None
    is_marked_nap: bool = False
    offset_abroad: int | None = None
    """Minutes ahead of UTC, where the file says that they slept in another zone."""

    @property
    def minutes_awake(self) -> int:
        return 0 if self.minutes_asleep is None else self.span.minutes - self.minutes_asleep


@dataclass(frozen=True, slots=True)
class MergedSleep:
    record: SleepRecord
    day: date
    is_nap: bool
    parts: tuple[SleepRecord, ...]
    """The records that it was made from, in the order in which they came."""


def sleep_span(start: datetime, end: datetime, tz: tzinfo) -> Span:
    """A time with no offset is read in `tz`. Raises ValueError with the cause."""
    if start.year not in YEARS or end.year not in YEARS:
        raise ValueError(f"The year must be between {YEARS[0]} and {YEARS[-1]}.")
    span = Span(zoned(start, tz), zoned(end, tz))
    if span.end > span.start and span.end - span.start <= LONGEST_SLEEP:
        return span
    fault = "ends before it starts" if span.end < span.start else "lasts more than 24 hours"
    fault = "has no length" if span.end == span.start else fault
    raise ValueError(f"The sleep from {start:%Y-%m-%d %H:%M} to {end:%Y-%m-%d %H:%M} {fault}.")


def merge(
    records: Iterable[SleepRecord], tz: ZoneInfo | ZoneAt, check: Check = lambda: None
) -> list[MergedSleep]:
    """Make one result for each sleep. Where records disagree, the later one in `records` wins."""
    records = list(records)
    naps = {record.span for record in records if record.is_marked_nap}
    abroad = {
        at: timezone(record.offset_abroad * MINUTE)
        for record in records
        if record.offset_abroad is not None
        for at in (record.span.start, record.span.end)
    }

    def zone_at(at: datetime) -> tzinfo:
        return abroad.get(at) or (tz(at) if callable(tz) else tz)

    sleeps = group_sleeps((record.span for record in records), zone_at, check, naps=naps)
    starts = [sleep.span.start for sleep in sleeps]
    parts: list[list[SleepRecord]] = [[] for _ in sleeps]
    for record in checked(records, check):
        parts[bisect_right(starts, record.span.start) - 1].append(record)
    return [
        MergedSleep(_combined(sleep.span, own, sleep.is_nap), sleep.day, sleep.is_nap, tuple(own))
        for sleep, own in checked(zip(sleeps, parts, strict=True), check)
    ]


def _combined(span: Span, parts: list[SleepRecord], is_nap: bool) -> SleepRecord:
    if len(parts) == 1:
        return parts[0]
    newest_first = parts[::-1]
    longest_first = sorted(newest_first, key=lambda record: -record.span.minutes)
    measured = [record for record in longest_first if record.minutes_awake]
    score = next((record.score for record in longest_first if record.score is not None), None)
    recorded = _once(longest_first, lambda record: record.span.end - record.span.start)
    awake = _once(measured, lambda record: record.minutes_awake * MINUTE)
    asleep = min(round((recorded - awake) / MINUTE), span.minutes)
    is_known = asleep < span.minutes or any(each.minutes_asleep is not None for each in parts)
    source = (measured or longest_first)[0].source
    is_marked = is_nap and any(record.is_marked_nap for record in parts)
    return SleepRecord(span, source, asleep if is_known else None, score, is_marked)


def _once(
    longest_first: list[SleepRecord], amount: Callable[[SleepRecord], timedelta]
) -> timedelta:
    """The sum of an amount, in which time that two devices both recorded counts once."""
    total = timedelta()
    until: datetime | None = None
    for record in sorted(longest_first, key=lambda each: each.span.start):
        span = record.span
        if until is None or span.end > until:
            share = (span.end - max(span.start, until or span.start)) / (span.end - span.start)
            total += amount(record) * share
            until = span.end
    return total
