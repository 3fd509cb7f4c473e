"""Every change to a member's calendar."""

from collections.abc import Collection
from dataclasses import asdict, dataclass
from datetime import date, datetime, timedelta
from hashlib import sha256
from typing import TYPE_CHECKING
from uuid import UUID
from zoneinfo import ZoneInfo

from django.db import transaction

from holistic.accounts.members import lock_member
from holistic.accounts.models import Member
from holistic.accounts.validation import validate
from holistic.errors import Invalid, NotFound
from holistic.text import printable
from routines.models.calendars import CalendarEvent
from routines.timing.clock import YEARS, Span, zoned

if TYPE_CHECKING:
    from routines.calendars.reading import ReadCalendar

USUAL_LENGTH = timedelta(hours=1)
LONGEST_EVENT = timedelta(days=366)
_BATCH = 500


@dataclass(frozen=True)
class Changes:
    added: int
    updated: int
    removed: int


@transaction.atomic
def store_calendar(*, member: Member, calendar: "ReadCalendar", replace: bool = False) -> Changes:
    """Add or update events by UID. With `replace`, imported events that it lacks are removed."""
    lock_member(member)
    events = CalendarEvent.objects.filter(member=member)
    stored = {event.uid: event for event in events}
    added, updated = [], []
    for entry in calendar.entries:
        fields, old = asdict(entry), stored.pop(entry.uid, None)
        fresh = CalendarEvent(member=member, source=CalendarEvent.Source.IMPORT, **fields)
        if old is None:
            added.append(fresh)
        elif any(getattr(old, name) != value for name, value in fields.items()):
            fresh.pk = old.pk
            updated.append(fresh)
    removed = [
        event.pk
        for uid, event in stored.items()
        if uid in calendar.cancelled or (replace and event.source == CalendarEvent.Source.IMPORT)
    ]
    outdated = removed + [event.pk for event in updated]
    for first in range(0, len(outdated), _BATCH):
        events.filter(pk__in=outdated[first : first + _BATCH]).delete()
    CalendarEvent.objects.bulk_create([*updated, *added], batch_size=_BATCH)
    return Changes(len(added), len(updated), len(removed))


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
    validate(CalendarEvent(member=member, uid=uid, **fields))
    return CalendarEvent.objects.get_or_create(member=member, uid=uid, defaults=fields)[0]


@transaction.atomic
def delete_events(*, member: Member, ids: Collection[UUID]) -> list[CalendarEvent]:
    """All of them, or none if one is not the member's. A series goes as a whole."""
    events = CalendarEvent.objects.filter(member=member, pk__in=ids)
    found = list(events.order_by("starts_at"))
    if missing := set(ids) - {event.pk for event in found}:
        raise NotFound(f"There is no event with the id {min(missing)}. Nothing was deleted.")
    events.delete()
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
