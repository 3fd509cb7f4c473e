"""Which day it is for a member. A day runs from waking to bed, so it may outlast midnight."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import date, datetime, timedelta
from functools import partial
from zoneinfo import ZoneInfo

from django.db.models import Max, Min

from holistic.accounts.models import Member
from routines.models import Profile, TimeBlock, Trip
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
    return _day_at(now, tz, _planned([member], now)[member.pk], lambda: profile_of(member))


def current_days(members: Sequence[Member], now: datetime) -> dict[int, date]:
    """`current_day` for each, by primary key, in three queries."""
    away = Trip.objects.filter(member__in=members, start__lte=now, end__gt=now)
    zones = {trip.member_id: trip.zone for trip in away}
    profiles = defaultdict(
        Profile, {p.member_id: p for p in Profile.objects.filter(member__in=members)}
    )
    planned = _planned(members, now)
    return {
        each.pk: _day_at(
            now,
            zones.get(each.pk, each.zone),
            planned[each.pk],
            partial(profiles.__getitem__, each.pk),
        )
        for each in members
    }


def _planned(members: Sequence[Member], now: datetime) -> dict[int, dict[date, Span]]:
    """The spans of the days around now, in any time zone."""
    around = (now.date() - timedelta(days=3), now.date() + timedelta(days=3))
    blocks = TimeBlock.objects.filter(plan__member__in=members, plan__date__range=around)
    days = blocks.order_by().values_list("plan__member", "plan__date")
    found: dict[int, dict[date, Span]] = defaultdict(dict)
    for member, day, start, end in days.annotate(Min("starts_at"), Max("ends_at")):
        if start and end:
            found[member][day] = Span(start, end)
    return found


def _day_at(
    now: datetime, tz: ZoneInfo, planned: dict[date, Span], profile: Callable[[], Profile]
) -> date:
    today = now.astimezone(tz).date()
    yesterday, tomorrow = today - timedelta(days=1), today + timedelta(days=1)
    if tomorrow in planned and planned[tomorrow].start <= now:
        return tomorrow
    before = planned.get(yesterday) or usual_day(profile(), yesterday, tz)
    return yesterday if now < before.end else today
