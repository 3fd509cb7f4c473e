"""Merges the overlapping records of a sleep file into nights and naps."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from holistic.accounts.travel import ZoneAt
from holistic.tables.rows import Check, checked
from routines.timing.local_time import YEARS, Span, zoned
from routines.timing.nights_and_naps import group_sleeps

LONGEST_SLEEP = timedelta(hours=24)
MAX_RECORDS = 200_000


@dataclass(frozen=True, slots=True)
class Record:
    span: Span
    source: str
    minutes_asleep: int | None = None
    score: int | None = None


@dataclass(frozen=True, slots=True)
class MergedSleep:
    record: Record
    day: date
    is_nap: bool


def sleep_span(start: datetime, end: datetime, tz: ZoneInfo) -> Span:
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
    records: Iterable[Record], tz: ZoneInfo | ZoneAt, check: Check = lambda: None
) -> list[MergedSleep]:
    """Make one result for each sleep. Where records disagree, the later one in `records` wins."""
    records = list(records)
    sleeps = group_sleeps((record.span for record in records), tz, check)
    starts = [sleep.span.start for sleep in sleeps]
    parts: list[list[Record]] = [[] for _ in sleeps]
    for record in checked(reversed(records), check):
        parts[bisect_right(starts, record.span.start) - 1].append(record)
    return [
        MergedSleep(_combined(sleep.span, newest_first), sleep.day, sleep.is_nap)
        for sleep, newest_first in checked(zip(sleeps, parts, strict=True), check)
    ]


def _combined(span: Span, newest_first: list[Record]) -> Record:
    longest_first = sorted(newest_first, key=lambda record: -record.span.minutes)
    measured = [record for record in longest_first if record.minutes_asleep is not None]
    score = next((record.score for record in longest_first if record.score is not None), None)
    source = (measured or longest_first)[0].source
    return Record(span, source, _minutes_asleep(longest_first) if measured else None, score)


def _minutes_asleep(longest_first: list[Record]) -> int:
    """Time that two devices both recorded counts once. Unmeasured time counts as asleep."""
    total = 0
    until: datetime | None = None
    for record in sorted(longest_first, key=lambda r: (r.span.start, r.minutes_asleep is None)):
        span = record.span
        if until is None or span.end > until:
            share = (span.end - max(span.start, until or span.start)) / (span.end - span.start)
            asleep = span.minutes if record.minutes_asleep is None else record.minutes_asleep
            total += round(asleep * share)
            until = span.end
    return total
