"""How the members of a programme are doing, week by week of their own enrolment."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Any

from django.db.models import Exists, Max, OuterRef, Q, QuerySet

from holistic.alerts.models import Alert, Kind
from routines.models import Enrolment, Measurement, Plan, PlanItem
from routines.profiles.current_day import current_days
from routines.progress.measurements import Series, series_of
from routines.progress.summary import Tally


@dataclass
class MemberProgress(Tally):
    """It counts the programme's own tasks only."""

    enrolment: Enrolment
    today: date
    weeks: list[Tally]
    has_dropped_off: bool
    days_unplanned: int = 0
    last_check_in: datetime | None = None
    measurements: list[Series] = field(default_factory=list)


def with_drop_offs(enrolments: QuerySet[Enrolment]) -> QuerySet[Any]:
    """Resolving the alert does not bring a member back. Only checking in empties its evidence."""
    alerts = Alert.objects.filter(
        Q(resolved_at=None) | Q(opened_at__gte=OuterRef("created_at")),
        member=OuterRef("member"),
        kind=Kind.DROP_OFF,
        opened_at__date__lte=OuterRef("end"),
    )
    return enrolments.annotate(has_dropped_off=Exists(alerts.exclude(evidence=[])))


def rows_for(enrolments: Sequence[Enrolment], now: datetime) -> list[MemberProgress]:
    """For a page of `with_drop_offs`, with members and programme, in a fixed number of queries."""
    if not enrolments:
        return []
    members = [each.member for each in enrolments]
    days = current_days(members, now)
    rows = [
        MemberProgress(
            each,
            days[each.member_id],
            [Tally() for _ in range(each.programme.weeks)],
            vars(each)["has_dropped_off"],
        )
        for each in enrolments
    ]
    span = min(each.start for each in enrolments), max(each.end for each in enrolments)
    owners = {pk: row for row in rows for pk in row.enrolment.commitment_ids}
    tasks = PlanItem.objects.filter(plan__member__in=members).order_by()
    columns = ("commitment_id", "plan__date", "check_in_status", "check_in_rating")
    for pk, day, status, rating in tasks.filter(commitment_id__in=owners).values_list(*columns):
        row = owners[pk]
        week = (day - row.enrolment.start).days // 7
        for tally in (row, *row.weeks[max(week, 0) : max(week + 1, 0)]):
            tally.count(status, rating, is_past=day < row.today)
    latest = dict(tasks.values_list("plan__member").annotate(Max("checked_in_at")))
    plans = Plan.objects.filter(member__in=members, date__range=span)
    planned = set(plans.values_list("member", "date"))
    measured = defaultdict(list)
    for each in Measurement.objects.filter(member__in=members, day__range=span):
        measured[each.member_id].append(each)
    for row in rows:
        own = row.enrolment
        row.last_check_in = latest.get(own.member_id)
        past = (own.start + timedelta(n) for n in range((row.today - own.start).days))
        row.days_unplanned = sum(d <= own.end and (own.member_id, d) not in planned for d in past)
        during = (each for each in measured[own.member_id] if own.start <= each.day <= own.end)
        row.measurements = series_of(during)
    return rows
