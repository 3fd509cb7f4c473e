"""Marking the tasks that break a constraint, and telling staff of them."""

from collections import defaultdict
from datetime import datetime

from django.db.models import Q

from holistic.accounts.models import Member
from holistic.alerts.models import Gravity, Kind
from holistic.alerts.raising import clear_alerts, raise_alert
from routines.common.choices import Origin
from routines.constraints.alerts import BREACH, alerts_about
from routines.constraints.member_limits import MemberLimits
from routines.models import PlanItem
from routines.plans.state import Flag, PlanState
from routines.profiles.current_day import current_day

SOURCE = "task"


def flag_tasks(state: PlanState, limits: MemberLimits) -> None:
    """Set the flags of every task. A checked-in task is over, so it gets none."""
    for task in state.tasks():
        task.flags = [
            Flag(
                fact_id=int(breach.constraint.id),
                constraint=str(breach.constraint),
                group=breach.group,
                term=breach.term,
                message=f"“{task.title}” {breach}.",
            )
            for breach in ([] if task.status else limits.breaches(task, state.tz))
        ]


def alert_on_flags(member: Member, now: datetime) -> None:
    """One alert for each constraint that a coming task breaks. A refit mends the planner's own."""
    stays = Q(is_pinned=True) | ~Q(origin__in=[Origin.SUGGESTION, Origin.MEAL])
    tasks = PlanItem.objects.filter(
        stays, plan__member=member, plan__date__gte=current_day(member, now), flags__0__isnull=False
    )
    rows = tasks.order_by("plan__date", "starts_at").values_list("pk", "commitment_id", "flags")
    by_key = defaultdict(list)
    for task_id, commitment_id, flags in rows:
        for flag in flags:
            by_key[f"{BREACH}:{flag['fact_id']}"].append((task_id, commitment_id))
    clear_alerts(alerts_about(member, BREACH).exclude(key__in=by_key))
    for key, found in by_key.items():
        raise_alert(
            member=member,
            kind=Kind.CONSTRAINT,
            key=key,
            summary="A task in their plan breaks one of their constraints.",
            gravity=Gravity.MEDIUM,
            # A commitment that staff have seen is not news on the next day.
            evidence=[commitment_id or task_id for task_id, commitment_id in found],
            source=SOURCE,
            source_id=found[0][0],
        )
