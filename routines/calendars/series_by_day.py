"""The dates of a member's repeating events by day, read from storage or expanded on demand."""

import logging
from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime, timedelta
from functools import partial
from typing import NamedTuple

from django.db.models import Q, QuerySet

from holistic.accounts.models import Member
from holistic.database.restarts import outside_transaction
from holistic.errors import TooLarge
from holistic.web.giving_way import giving_way
from routines.models.calendars import Calendar, CalendarDay, CalendarEvent, in_effect_after
from routines.timing.local_time import zoned

MAX_EVENTS_A_DAY = 2_000
MAX_EVENTS_A_SPAN = 100_000

logger = logging.getLogger(__name__)


class CalendarState(NamedTuple):
    imports: int = 0
    version: int = 0


class Repeat(NamedTuple):
    """One date of a series, as it is stored. Floating times are kept as if they were UTC."""

    start: str
    end: str
    is_floating: bool
    is_busy: bool
    summary: str
    event_id: str
    is_all_day: bool
    chosen_kind: str


Days = dict[date, list[Repeat]]


def calendar_state(member: Member) -> CalendarState:
    row = Calendar.objects.filter(member=member).values_list("imports", "version").first()
    return CalendarState(*row or ())


def days_from(first: date, last: date) -> list[date]:
    return [first + timedelta(days=n) for n in range((last - first).days + 1)]


def check_count(events: int, days: int) -> None:
    most = min(MAX_EVENTS_A_DAY * days, MAX_EVENTS_A_SPAN)
    if events > most:
        raise TooLarge(
            f"The calendar has more than {most:,} events around that time. "
            "Ask for less time, or delete some events."
        )


def series_of(member: Member, state: CalendarState, since: date) -> QuerySet[CalendarEvent]:
    """The member's repeating events that may still have dates on or after `since`."""
    return CalendarEvent.all_rows.filter(
        in_effect_after(state.imports),
        Q(repeats_until=None) | Q(repeats_until__gt=zoned(since, UTC)),
        member=member,
        shape=CalendarEvent.Shape.SERIES,
    )


def repeats_by_day(member: Member, state: CalendarState, first: date, last: date) -> Days:
    stored = CalendarDay.objects.filter(member=member, date__range=(first, last))
    rows = dict(stored.values_list("date", "repeats"))
    if len(rows) == len(days_from(first, last)):
        return {day: list(map(Repeat._make, repeats)) for day, repeats in rows.items()}
    if not series_of(member, state, first).exists():
        return {day: [] for day in days_from(first, last)}
    question = (member.pk, state, first, last)
    return outside_transaction(question, partial(expand_days, member, state, first, last))


def expand_days(
    member: Member,
    state: CalendarState,
    first: date,
    last: date,
    check: Callable[[], None] = lambda: None,
) -> Days:
    """A date of a series is listed under each day that it touches."""
    days: Days = {day: [] for day in days_from(first, last)}
    count = 0
    for event in giving_way(series_of(member, state, first).iterator(100)):
        check()
        for start, end, repeat in _repeats(event, first, last):
            for day in days_from(max(start, first), min(max(start, end), last)):
                days[day].append(repeat)
                count += 1
            check_count(count, len(days))
    return days


def _repeats(event: CalendarEvent, first: date, last: date) -> Iterator[tuple[date, date, Repeat]]:
    from routines.calendars.recurrence import expand  # icalendar is slow to load.

    since, until = zoned(first, UTC), zoned(last + timedelta(days=1), UTC)
    dates: list[tuple[datetime, datetime, bool, bool, str]]
    try:
        dates = list(expand(event.recurrence, since, until))
    except (ValueError, OverflowError):
        # An import tries a series out only at its start. One event must not stop all planning.
        logger.warning("Event %s cannot be expanded, so only its first date counts", event.id)
        dates = [(event.starts_at, event.ends_at, event.is_floating, event.is_busy, event.summary)]
    for start, end, is_floating, is_busy, summary in dates:
        own = (start.isoformat(), end.isoformat(), is_floating, event.counts_as_busy(is_busy))
        repeat = Repeat(*own, summary, str(event.id), event.is_all_day, event.chosen_kind)
        yield start.date(), end.date(), repeat
