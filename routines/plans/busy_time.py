"""The calendar events that a day's tasks must keep clear of."""

from datetime import date, time, timedelta
from zoneinfo import ZoneInfo

from holistic.accounts.models import Member
from routines.calendars.queries import busy_times
from routines.plans.editing.overlap_checks import Busy
from routines.timing.local_time import Span, local_instant


def busy_around(member: Member, day: date, tz: ZoneInfo) -> list[Busy]:
    midnight = local_instant(day, time(0), tz)
    events = busy_times(member, midnight - timedelta(hours=12), midnight + timedelta(days=2), tz)
    return [Busy(Span(event.start, event.end), event.summary) for event in events]
