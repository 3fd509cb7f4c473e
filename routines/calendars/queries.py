"""What is on a member's calendar in a span of time."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from uuid import UUID
from zoneinfo import ZoneInfo

from holistic.accounts.models import Member
from routines.calendars.far_dates import within_reach
from routines.calendars.series_by_day import (
    MAX_EVENTS_A_DAY,
    Days,
    calendar_state,
    check_count,
    days_from,
    repeats_by_day,
)
from routines.calendars.titles import guess_kind
from routines.common.choices import EventKind
from routines.models.calendars import LONGEST_SHORT_EVENT, CalendarEvent, in_effect_after
from routines.timing.local_time import Span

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
    kind: EventKind = EventKind.OTHER


def busy_times(
    member: Member, start: datetime, end: datetime, tz: ZoneInfo | None = None
) -> list[Occurrence]:
    """The busy events in order. They may overlap each other and reach outside the span."""
    events = events_between(member, start, end, tz)
    return [each for each in events if each.is_busy and each.end > each.start]


def events_between(
    member: Member, start: datetime, end: datetime, tz: ZoneInfo | None = None
) -> list[Occurrence]:
    """Free events too. All-day and floating events are read in `tz`, by default the member's.

    A write that calls this must be `restartable`, so that no series is expanded under its lock.
    """
    span, reader = Span(start, end), CalendarReader(member)
    while True:
        found = reader.events(span, tz or member.zone)
        # An import that took effect between two queries must not show in part.
        if not reader.catch_up():
            return found


class CalendarReader:
    """Answers many questions about a member's calendar, expanding each day's series once."""

    def __init__(self, member: Member) -> None:
        self.member, self.state = member, calendar_state(member)
        self._days: Days = {}

    def catch_up(self) -> bool:
        """Drop the expanded days if a series may have changed, and return whether it did so."""
        earlier, self.state = self.state, calendar_state(self.member)
        if self.state != earlier:
            self._days = {}
        return self.state != earlier

    def read_ahead(self, first: date, last: date) -> None:
        if not self._days.keys() >= set(days_from(first, last)):
            self._days |= repeats_by_day(self.member, self.state, first, last)

    def events(self, span: Span, tz: ZoneInfo) -> list[Occurrence]:
        """Single events are read afresh each time."""
        days = days_from((span.start - _ANY_OFFSET).date(), (span.end + _ANY_OFFSET).date())
        self.read_ahead(days[0], days[-1])
        found = [*self._single(span, tz, len(days)), *self._repeated(days, tz)]
        check_count(len(found), len(days))
        return sorted(each for each in found if each.start < span.end and each.end > span.start)

    def _single(self, span: Span, tz: ZoneInfo, days: int) -> list[Occurrence]:
        start, end = span.start - _ANY_OFFSET, span.end + _ANY_OFFSET
        near = CalendarEvent.all_rows.filter(
            in_effect_after(self.state.imports),
            member=self.member,
            starts_at__lt=end,
            ends_at__gt=start,
        )
        short = near.filter(shape=CalendarEvent.Shape.SHORT, ends_at__lt=end + LONGEST_SHORT_EVENT)
        events = short.union(near.filter(shape=CalendarEvent.Shape.LONG), all=True)
        return [first_occurrence(event, tz) for event in events[: MAX_EVENTS_A_DAY * days + 1]]

    def _repeated(self, days: list[date], tz: ZoneInfo) -> Iterator[Occurrence]:
        for day in days:
            for each in self._days[day]:
                start, end = map(datetime.fromisoformat, (each.start, each.end))
                # One that began earlier was met on an earlier day.
                if day in (days[0], start.date()):
                    span = _span(start, end, tz if each.is_floating else None)
                    yield Occurrence(
                        span.start,
                        span.end,
                        each.summary or "Busy",
                        UUID(each.event_id),
                        each.is_busy,
                        each.is_all_day,
                        repeats=True,
                        kind=_kind(each.chosen_kind, each.summary),
                    )


def first_occurrence(event: CalendarEvent, tz: ZoneInfo) -> Occurrence:
    span = _span(event.starts_at, event.ends_at, tz if event.is_floating else None)
    return Occurrence(
        span.start,
        span.end,
        str(event),
        event.id,
        event.counts_as_busy(event.is_busy),
        event.is_all_day,
        repeats=bool(event.recurrence),
        kind=_kind(event.chosen_kind, event.summary),
    )


def _kind(chosen: str, summary: str) -> EventKind:
    return EventKind(chosen) if chosen else guess_kind(summary)


def _span(start: datetime, end: datetime, floating_in: ZoneInfo | None) -> Span:
    start, end = (within_reach(each.astimezone(UTC)) for each in (start, end))
    return Span(start.replace(tzinfo=floating_in or UTC), end.replace(tzinfo=floating_in or UTC))
