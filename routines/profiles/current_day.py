"""Which day it is for a member. A day runs from waking to bed, so it may outlast midnight."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from django.db.models import Max, Min

from holistic.accounts.models import Member
from routines.models import Profile, TimeBlock
from routines.profiles.editing import profile_of
from routines.profiles.hours import hours_on
from routines.timing.local_time import Span, minute_instant


def usual_day(profile: Profile, day: date, tz: ZoneInfo) -> Span:
    hours = hours_on(profile, day.weekday())
    return Span(minute_instant(day, hours.wake, tz), minute_instant(day, hours.bed, tz))


def current_day(member: Member, now: datetime, tz: ZoneInfo | None = None) -> date:
    """Today's date where they are, or yesterday's while the day that began then is going on.

    After a flight to the west, the day that is going on may have tomorrow's date.
    """
    tz = tz or member.zone_at(now)
    today = now.astimezone(tz).date()
    yesterday, tomorrow = today - timedelta(days=1), today + timedelta(days=1)
    blocks = TimeBlock.objects.filter(plan__member=member, plan__date__in=(yesterday, tomorrow))
    edges = blocks.order_by().values_list("plan__date").annotate(Min("starts_at"), Max("ends_at"))
    planned = {day: Span(start, end) for day, start, end in edges if start and end}
    if tomorrow in planned and planned[tomorrow].start <= now:
        return tomorrow
    before = planned.get(yesterday) or usual_day(profile_of(member), yesterday, tz)
    return yesterday if now < before.end else today
