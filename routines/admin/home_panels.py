"""The home page's panel of members' days. It filters in the database, to suit many members."""

from collections import defaultdict
from datetime import date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.db.models import (
    Case,
    DateField,
    Exists,
    F,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    Value,
    When,
)
from django.db.models.functions import Coalesce
from django.http import HttpRequest

from holistic.accounts.models import Member
from holistic.staff.paging import paged
from holistic.staff.panels import HOME
from holistic.staff.reach import reachable
from holistic.staff.views import searched
from routines.models import Plan, TimeBlock, Trip

SHOWN = 6


def members_today(among: QuerySet[Member], now: datetime) -> QuerySet[Any]:
    """Each member with `today`, which is yesterday's date while that plan runs, and `planned`."""
    zones: dict[date, list[str]] = defaultdict(list)
    away = Trip.objects.filter(member=OuterRef("pk"), start__lte=now, end__gt=now)
    members: QuerySet[Any] = among.annotate(
        zone_now=Coalesce(Subquery(away.values("timezone")[:1]), "timezone")
    )
    for name in members.values_list("zone_now", flat=True).distinct():
        zones[now.astimezone(ZoneInfo(name)).date()].append(name)

    def local_date(back: int) -> Case:
        dates = (
            When(zone_now__in=names, then=Value(day - timedelta(back)))
            for day, names in zones.items()
        )
        return Case(*dates, default=Value(now.date()), output_field=DateField())

    running = TimeBlock.objects.filter(
        plan__member=OuterRef("pk"), plan__date=OuterRef("day_before"), ends_at__gt=now
    )
    dated = Plan.objects.filter(member=OuterRef("pk"), date=OuterRef("local"))
    members = members.alias(local=local_date(0), day_before=local_date(1))
    members = members.annotate(
        today=Case(When(Exists(running), then=F("day_before")), default=F("local")),
        planned=Exists(dated) | Exists(running),
    )
    return members.order_by("user_id")


@HOME.add("routines/panels/members.html", permission="routines.view_plan", order=5)
def days(request: HttpRequest, now: datetime) -> dict[str, Any]:
    everyone, words = (
        members_today(reachable(request, Member.objects.filter(is_active=True)), now),
        searched(request),
    )
    found = everyone.filter(Q(name__icontains=words) | Q(user_id__icontains=words))
    page = paged(request, found, name="members", size=SHOWN)
    return {
        "words": words,
        "members": page,
        "days": [(member, member.today + timedelta(1)) for member in page.rows],
        "unplanned": paged(request, everyone.filter(planned=False), name="unplanned", size=SHOWN),
    }
