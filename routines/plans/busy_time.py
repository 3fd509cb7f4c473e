"""The calendar events that a day's tasks must keep clear of."""

from datetime import date, datetime, time, timedelta
from functools import cache, partial
from zoneinfo import ZoneInfo

from holistic.accounts.models import Member
from routines.calendars.queries import busy_times
from routines.constraints.queries import limits_for
from routines.plans.making_room import WITH_MEALS, Busy, Surroundings
from routines.timing.local_time import Span, local_instant


def surroundings(member: Member, day: date, tz: ZoneInfo, now: datetime) -> Surroundings:
    limits = cache(partial(limits_for, member))
    return Surroundings(
        now,
        partial(busy_around, member, day, tz),
        lambda task: limits().closed_spans(task, _around(day, tz), tz),
    )


def busy_around(member: Member, day: date, tz: ZoneInfo) -> list[Busy]:
    span = _around(day, tz)
    events = busy_times(member, span.start, span.end, tz)
    return [
        Busy(Span(each.start, each.end), each.summary, each.is_all_day or each.kind in WITH_MEALS)
        for each in events
    ]


def _around(day: date, tz: ZoneInfo) -> Span:
    midnight = local_instant(day, time(0), tz)
    return Span(midnight - timedelta(hours=12), midnight + timedelta(days=2))
