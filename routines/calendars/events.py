"""Every change to a member's calendar."""

from collections.abc import Collection
from dataclasses import dataclass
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
from routines.calendars.bulk import Row, rows_of, upsert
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


@dataclass(frozen=True)
class CalendarUpdate:
    """What an import changes, worked out beforehand so that the write is short."""

    member: Member
    added: list[Row]
    updated: list[Row]
    removed: list[str]

    @transaction.atomic
    def write(self) -> Changes:
        """By UID, so it holds even if an event was added or deleted since it was worked out."""
        lock_member(self.member)
        events = CalendarEvent.objects.filter(member=self.member)
        for first in range(0, len(self.removed), _BATCH):
            events.filter(uid__in=self.removed[first : first + _BATCH]).delete()
        upsert([*self.updated, *self.added])
        return Changes(len(self.added), len(self.updated), len(self.removed))


def compare_calendar(
    *, member: Member, calendar: "ReadCalendar", replace: bool = False
) -> CalendarUpdate:
    """Add or update events by UID. With `replace`, imported events that it lacks are removed."""
    stored = {event.uid: event for event in CalendarEvent.objects.filter(member=member)}
    added: list[CalendarEvent] = []
    updated: list[CalendarEvent] = []
    for entry in calendar.entries:
        fields, old = vars(entry), stored.pop(entry.uid, None)
        if old is None or any(getattr(old, name) != value for name, value in fields.items()):
            fresh = CalendarEvent(member=member, source=CalendarEvent.Source.IMPORT, **fields)
            (updated if old else added).append(fresh)
    removed = [
        uid
        for uid, event in stored.items()
        if uid in calendar.cancelled or (replace and event.source == CalendarEvent.Source.IMPORT)
    ]
    return CalendarUpdate(member, rows_of(added), rows_of(updated), removed)


def store_calendar(*, member: Member, calendar: "ReadCalendar", replace: bool = False) -> Changes:
    return compare_calendar(member=member, calendar=calendar, replace=replace).write()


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
