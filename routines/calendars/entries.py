"""An event as a person enters it, and the fields in which that is stored."""

import re
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from holistic.accounts.models import Member
from holistic.accounts.travel import ZoneAt
from holistic.errors import Invalid
from holistic.text.sanitize import printable
from routines.calendars.queries import first_occurrence
from routines.calendars.titles import says_away
from routines.models.calendars import CalendarEvent
from routines.timing.local_time import YEARS, Span, zoned

USUAL_LENGTH = timedelta(hours=1)
LONGEST_EVENT = timedelta(days=366)


class EnteredEvent(NamedTuple):
    """Dates alone make an all-day event, through `end`. Times with no offset are in `zone`."""

    summary: str
    start: date
    end: date | None
    rrule: str
    zone: ZoneInfo

    def end_from(self, start: date) -> date | None:
        """The end that keeps the length, for another start."""
        length = (self.end or self.start) - self.start
        return start + length if length and start.year in YEARS else None


def clock_for(
    member: Member, start: date, *, repeats: bool, zone_at: ZoneAt | None = None
) -> ZoneInfo:
    """Where the member is at that time. A series keeps to the clock of their home."""
    if repeats or start.year not in YEARS:
        return member.zone
    return (zone_at or member.zone_at)(zoned(start, member.zone))


def entry_of(event: CalendarEvent, zone_at: ZoneAt | None = None) -> EnteredEvent:
    """A series that was entered here is on the clock by which it repeats.

    For many events, pass `member.zones()`, which saves a query for each.
    """
    named = re.search(r"^DTSTART;TZID=([\w/+-]+):", event.recurrence, re.MULTILINE)
    zone = clock_for(event.member, event.starts_at, repeats=bool(event.recurrence), zone_at=zone_at)
    zone = ZoneInfo(named[1]) if named and event.is_entered else zone
    first = first_occurrence(event, zone)
    start, end = first.start.astimezone(zone), first.end.astimezone(zone)
    if event.is_all_day:
        return EnteredEvent(
            event.summary, start.date(), end.date() - timedelta(1), event.rrule, zone
        )
    return EnteredEvent(event.summary, start, end, event.rrule, zone)


def stored_fields(entry: EnteredEvent) -> dict[str, Any]:
    is_all_day = not isinstance(entry.start, datetime)
    if entry.end is not None and isinstance(entry.end, datetime) == is_all_day:
        raise Invalid({"end": "Give a time of day for both the start and the end, or for neither."})
    span = event_span(entry.start, entry.end, ZoneInfo("UTC") if is_all_day else entry.zone)
    summary = printable(entry.summary).strip()
    fields = {
        "summary": summary,
        "starts_at": span.start,
        "ends_at": span.end,
        "is_all_day": is_all_day,
        "is_floating": is_all_day,
        "is_busy": not is_all_day or says_away(summary),
        "recurrence": "",
        "repeats_until": None,
    }
    if entry.rrule.strip():
        from routines.calendars.entered_series import series_fields  # icalendar is slow to load.

        fields |= series_fields(summary, span, entry.rrule, None if is_all_day else entry.zone)
    return fields


def event_span(start: date, end: date | None, tz: ZoneInfo) -> Span:
    """A date alone is that whole day. With no end, a time lasts an hour."""
    for field, moment in (("start", start), ("end", end)):
        if moment and moment.year not in YEARS:
            raise Invalid({field: f"The year must be between {YEARS[0]} and {YEARS[-1]}."})
    last = end or start
    span = Span(
        zoned(start, tz),
        zoned(last if isinstance(last, datetime) else last + timedelta(days=1), tz),
    )
    if end is None and isinstance(start, datetime):
        return Span(span.start, span.start + USUAL_LENGTH)
    if not timedelta() < span.end - span.start <= LONGEST_EVENT:
        raise Invalid({"end": "The end must be after the start, and within a year of it."})
    return span
