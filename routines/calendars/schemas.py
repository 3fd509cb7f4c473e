"""Events as the API and the chat's tool take and show them."""

from contextlib import suppress
from datetime import date, datetime, timedelta
from uuid import UUID
from zoneinfo import ZoneInfo

from pydantic import BaseModel, Field

from holistic.accounts.models import Member
from holistic.database.batches import batched
from holistic.errors import Invalid
from routines.calendars.entries import clock_for, event_span
from routines.calendars.queries import Occurrence, events_between, first_occurrence
from routines.common.choices import EventKind
from routines.models.calendars import CalendarEvent
from routines.timing.local_time import Span

USUAL_DAYS_LISTED = 7
IDS_AT_ONCE = 900


class EventDocument(BaseModel):
    id: UUID = Field(description="All the dates of a series share one id.")
    summary: str
    start: str = Field(json_schema_extra={"format": "date-time"})
    end: str = Field(json_schema_extra={"format": "date-time"})
    is_busy: bool
    is_all_day: bool
    repeats: bool
    rrule: str | None = Field(description="The rule of its series.")
    kind: EventKind
    calendar_id: UUID | None = Field(description="The subscribed calendar that owns it.")
    calendar: str | None = Field(description="The name of its subscribed or uploaded calendar.")


def serialize_event(event: CalendarEvent, tz: ZoneInfo | None = None) -> dict[str, object]:
    """A series is shown by its first date. The default clock is that of where the member is."""
    tz = tz or clock_for(event.member, event.starts_at, repeats=False)
    return _document(first_occurrence(event, tz), event, tz)


def _document(event: Occurrence, row: CalendarEvent, tz: ZoneInfo) -> dict[str, object]:
    return EventDocument(
        id=event.event_id,
        summary=event.summary,
        start=event.start.astimezone(tz).isoformat(),
        end=event.end.astimezone(tz).isoformat(),
        is_busy=event.is_busy,
        is_all_day=event.is_all_day,
        repeats=event.repeats,
        rrule=row.rrule or None,
        calendar_id=row.subscription_id,
        calendar=row.calendar or None,
        kind=event.kind,
    ).model_dump(mode="json")


def read_moment(text: str, field: str) -> date:
    """A date, or a date and time with or without an offset."""
    for kind in (date, datetime):
        with suppress(ValueError):
            return kind.fromisoformat(text.strip())
    raise Invalid({field: "Write it like 2027-01-11T09:30, or 2027-01-11 for a whole day."})


def list_events(
    member: Member, *, start: str | None, end: str | None, now: datetime, tz: ZoneInfo
) -> list[dict[str, object]]:
    """From `start`, or today, to `end`, or for a week."""
    first = read_moment(start, "start") if start else now.astimezone(tz).date()
    span = event_span(first, read_moment(end, "end") if end else None, tz)
    if not end:
        span = Span(span.start, span.start + timedelta(days=USUAL_DAYS_LISTED))
    found = events_between(member, span.start, span.end, tz)
    rows = CalendarEvent.objects.filter(member=member).select_related("subscription")
    batches = batched({each.event_id for each in found}, IDS_AT_ONCE)
    by_id = {row.id: row for ids in batches for row in rows.filter(id__in=ids)}
    return [_document(each, by_id[each.event_id], tz) for each in found if each.event_id in by_id]
