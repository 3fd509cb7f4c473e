"""The calendar events that a day's tasks must keep clear of."""

from datetime import date, datetime, time, timedelta
from functools import partial
from zoneinfo import ZoneInfo

from holistic.accounts.models import Member
from routines.calendars.queries import busy_times
from routines.common.choices import EventKind
from routines.plans.making_room import Busy, Surroundings
from routines.timing.local_time import Span, local_instant

WITH_MEALS = {EventKind.WORK, EventKind.TRAVEL}


def surroundings(member: Member, day: date, tz: ZoneInfo, now: datetime) -> Surroundings:
    return Surroundings(now, partial(busy_around, member, day, tz))


def busy_around(member: Member, day: date, tz: ZoneInfo) -> list[Busy]:
    midnight = local_instant(day, time(0), tz)
    events = busy_times(member, midnight - timedelta(hours=12), midnight + timedelta(days=2), tz)
    return [
        Busy(Span(each.start, each.end), each.summary, each.is_all_day or each.kind in WITH_MEALS)
        for each in events
    ]
