"""What is on a member's calendar in a span of time."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from uuid import UUID
from zoneinfo import ZoneInfo

from django.db.models import Q

from holistic.accounts.models import Member
from routines.models.calendars import CalendarEvent
from routines.timing.clock import Span

# A floating time is stored as if it were UTC, which no zone is a whole day from.
_ANY_OFFSET = timedelta(days=1)


@dataclass(frozen=True, order=True)
class Occurrence:
    """One event, or one date of a series. Times are in UTC."""

    start: datetime
    end: datetime
    summary: str
    event_id: UUID
    is_busy: bool
    is_all_day: bool
    repeats: bool


def busy_times(
    member: Member, start: datetime, end: datetime, tz: ZoneInfo | None = None
) -> list[Occurrence]:
    """In order. They may overlap each other and reach outside the span."""
    found = events_between(member, start, end, tz)
    return [each for each in found if each.is_busy and each.end > each.start]


def events_between(
    member: Member, start: datetime, end: datetime, tz: ZoneInfo | None = None
) -> list[Occurrence]:
    """Free events too. All-day and floating events are read in `tz`, by default the member's."""
    once = Q(recurrence="", starts_at__lt=end + _ANY_OFFSET, ends_at__gt=start - _ANY_OFFSET)
    series = ~Q(recurrence="") & (Q(repeats_until=None) | Q(repeats_until__gt=start))
    events = CalendarEvent.objects.filter(once | series, member=member)
    span = Span(start, end)
    return sorted(each for event in events for each in _within(event, span, tz or member.zone))


def first_occurrence(event: CalendarEvent, tz: ZoneInfo) -> Occurrence:
    start, end = event.starts_at, event.ends_at
    if event.is_floating:
        start, end = (each.astimezone(UTC).replace(tzinfo=tz) for each in (start, end))
    return _occurrence(event, Span(start, end), event.summary, event.is_busy)


def _within(event: CalendarEvent, span: Span, tz: ZoneInfo) -> list[Occurrence]:
    if not event.recurrence:
        only = first_occurrence(event, tz)
        return [only] if only.start < span.end and only.end > span.start else []
    from routines.calendars.occurrences import occurrences  # icalendar is slow to load.

    repeats = occurrences(event.recurrence, span.start, span.end, tz)
    return [_occurrence(event, each.span, each.summary, each.is_busy) for each in repeats]


def _occurrence(event: CalendarEvent, span: Span, summary: str, is_busy: bool) -> Occurrence:
    repeats = bool(event.recurrence)
    return Occurrence(
        span.start, span.end, summary or "Busy", event.pk, is_busy, event.is_all_day, repeats
    )
