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
    Value,
    When,
)
from django.http import HttpRequest

from holistic.accounts.models import Member
from holistic.staff.paging import paged
from holistic.staff.panels import HOME
from holistic.staff.reach import reachable
from holistic.staff.views import searched
from routines.models import Plan, TimeBlock, Trip

SHOWN = 6


def _zones_by_date(rows: QuerySet[Any], now: datetime) -> dict[date, list[str]]:
    zones = defaultdict(list)
    for name in rows.values_list("timezone", flat=True).distinct():
        zones[now.astimezone(ZoneInfo(name)).date()].append(name)
    return zones


def members_today(among: QuerySet[Member], now: datetime) -> QuerySet[Any]:
    """Each member with `today`, which is yesterday's date while that plan runs, and `planned`."""
    away = Trip.objects.filter(start__lte=now, end__gt=now).order_by()
    at_home, abroad = _zones_by_date(among, now), _zones_by_date(away, now)

    def local_date(back: int) -> Case:
        travellers = (
            When(
                pk__in=away.filter(timezone__in=names).values("member"), then=day - timedelta(back)
            )
            for day, names in abroad.items()
        )
        others = (
            When(timezone__in=names, then=day - timedelta(back)) for day, names in at_home.items()
        )
        return Case(*travellers, *others, default=Value(now.date()), output_field=DateField())

    running = TimeBlock.objects.filter(
        plan__member=OuterRef("pk"), plan__date=OuterRef("day_before"), ends_at__gt=now
    )
    dated = Plan.objects.filter(member=OuterRef("pk"), date=OuterRef("local"))
    members: QuerySet[Any] = among.alias(local=local_date(0), day_before=local_date(1))
    members = members.annotate(
        today=Case(When(Exists(running), then=F("day_before")), default=F("local")),
        planned=Exists(dated) | Exists(running),
    )
    return members.order_by("user_id")


@HOME.add("routines/panels/members.html", permission="routines.view_plan", order=5)
def days(request: HttpRequest, now: datetime) -> dict[str, Any]:
    active, words = reachable(request, Member.objects.filter(is_active=True)), searched(request)
    everyone = members_today(active, now)
    # Counting needs no dates, and they are worked out only for the page that is shown.
    named = (
        active.filter(Q(name__icontains=words) | Q(user_id__icontains=words)) if words else active
    )
    page = paged(request, named.order_by("user_id"), name="members", size=SHOWN)
    shown = everyone.filter(pk__in=[member.pk for member in page.rows])
    return {
        "words": words,
        "members": page,
        "days": [(member, member.today + timedelta(1)) for member in shown],
        "unplanned": paged(request, everyone.filter(planned=False), name="unplanned", size=SHOWN),
    }
