"""Which day it is for a member. A day runs from waking to bed, so it may outlast midnight."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from holistic.accounts.models import Member
from routines.models import Profile, TimeBlock
from routines.profiles.editing import profile_of
from routines.timing.layouts import waking_hours
from routines.timing.local_time import Span, minute_instant


def usual_day(profile: Profile, day: date, tz: ZoneInfo) -> Span:
    hours = waking_hours(profile.wake_time, profile.bed_time)
    return Span(minute_instant(day, hours.wake, tz), minute_instant(day, hours.bed, tz))


def current_day(member: Member, now: datetime, tz: ZoneInfo | None = None) -> date:
    """Today's date, or yesterday's while the day that began then is still going on."""
    tz = tz or member.zone
    yesterday = now.astimezone(tz).date() - timedelta(days=1)
    blocks = TimeBlock.objects.filter(plan__member=member, plan__date=yesterday)
    planned_ends = [end for end in blocks.values_list("ends_at", flat=True) if end]
    bed = max(planned_ends, default=None) or usual_day(profile_of(member), yesterday, tz).end
    return yesterday if now < bed else yesterday + timedelta(days=1)
