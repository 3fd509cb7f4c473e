"""Preparing the next day for members who opted in."""

from contextlib import suppress
from datetime import date, datetime, timedelta

from django.db import transaction

from holistic.accounts.actors import SYSTEM
from holistic.errors import Conflict
from holistic.jobs.periodic import periodic
from routines.models import Plan, Profile
from routines.planning.jobs import request_plan
from routines.planning.requests import PlanOrder
from routines.profiles.current_day import usual_day

# Late enough to have most of today's check-ins, early enough to read before bed.
AHEAD = timedelta(hours=12)


@periodic("routines.prepare_tomorrow", minutes=15)
def prepare_tomorrow(now: datetime) -> None:
    wanting = Profile.objects.filter(prepare_tomorrow=True, member__is_active=True)
    for profile in wanting.select_related("member"):
        day = _day_due(profile, now)
        if day and day != profile.prepared_for:
            with suppress(Conflict):  # They were paused a moment ago.
                _prepare(profile, day, now)


def _day_due(profile: Profile, now: datetime) -> date | None:
    tz = profile.member.zone_at(now)
    today = now.astimezone(tz).date()
    for day in (today, today + timedelta(days=1)):
        if now < usual_day(profile, day, tz).start <= now + AHEAD:
            return day
    return None


@transaction.atomic
def _prepare(profile: Profile, day: date, now: datetime) -> None:
    # Once a day: a failing model must not be paid again every quarter of an hour.
    claimed = (
        Profile.objects.filter(pk=profile.pk).exclude(prepared_for=day).update(prepared_for=day)
    )
    if claimed and not Plan.objects.filter(member=profile.member, date=day).exists():
        request_plan(actor=SYSTEM, member=profile.member, order=PlanOrder(date=day), now=now)
