"""Adding and deleting a member's events by hand."""

from collections.abc import Collection
from datetime import date, datetime, timedelta
from hashlib import sha256
from uuid import UUID
from zoneinfo import ZoneInfo

from django.db import transaction

from holistic.accounts.members import lock_member
from holistic.accounts.models import Member
from holistic.accounts.validation import validate
from holistic.errors import Invalid, NotFound
from holistic.text.sanitize import printable
from routines.calendars.maintenance import series_changed
from routines.calendars.series_by_day import calendar_state
from routines.models.calendars import CalendarEvent
from routines.timing.local_time import YEARS, Span, zoned

USUAL_LENGTH = timedelta(hours=1)
LONGEST_EVENT = timedelta(days=366)


@transaction.atomic
def add_event(
    *,
    member: Member,
    summary: str,
    start: date,
    end: date | None = None,
    tz: ZoneInfo | None = None,
    source: str = CalendarEvent.Source.MANUAL,
) -> CalendarEvent:
    """Dates alone make an all-day event, through `end`. Adding an event again adds nothing."""
    is_all_day = not isinstance(start, datetime)
    if end is not None and isinstance(end, datetime) == is_all_day:
        raise Invalid({"end": "Give a time of day for both the start and the end, or for neither."})
    span = event_span(start, end, ZoneInfo("UTC") if is_all_day else tz or member.zone)
    summary = printable(summary).strip()
    uid = sha256(f"{summary.casefold()}/{span.start}/{span.end}".encode()).hexdigest()
    fields = {"summary": summary, "starts_at": span.start, "ends_at": span.end, "source": source}
    fields |= {"is_all_day": is_all_day, "is_floating": is_all_day}
    lock_member(member)
    if stored := CalendarEvent.objects.filter(member=member, uid=uid).first():
        return stored
    event = CalendarEvent(member=member, uid=uid, added_in=calendar_state(member).imports, **fields)
    validate(event)
    event.save()
    return event


@transaction.atomic
def delete_events(*, member: Member, ids: Collection[UUID]) -> list[CalendarEvent]:
    """Delete all of these, or none if one is not the member's. A series is deleted whole."""
    lock_member(member)
    events = CalendarEvent.objects.filter(member=member, id__in=ids)
    found = sorted(events, key=lambda event: event.starts_at)
    if missing := set(ids) - {event.id for event in found}:
        raise NotFound(f"There is no event with the id {min(missing)}. Nothing was deleted.")
    # With any newer copy that a running import has written.
    CalendarEvent.all_rows.filter(member=member, id__in=ids).delete()
    if any(event.recurrence for event in found):
        series_changed(member)
    return found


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
