"""Expands a stored series over a span of time."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import recurring_ical_events

from routines.calendars.components import is_busy
from routines.timing.clock import Span, zoned


@dataclass(frozen=True)
class Repeat:
    span: Span
    summary: str
    is_busy: bool


def occurrences(recurrence: str, start: datetime, end: datetime, tz: ZoneInfo) -> Iterator[Repeat]:
    """Those that overlap the span. All-day events and times with no zone are read in `tz`."""
    margin = timedelta(days=1)
    series = recurring_ical_events.of(recurrence.encode())
    for event in series.between((start - margin).astimezone(tz), (end + margin).astimezone(tz)):
        span = Span(zoned(event["DTSTART"].dt, tz), zoned(event["DTEND"].dt, tz))
        if span.start < end and span.end > start and event.get("STATUS") != "CANCELLED":
            yield Repeat(span, str(event.get("SUMMARY", "")), is_busy(event))
