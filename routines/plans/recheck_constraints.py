"""Brings flags, alerts and plans up to date when a constraint or the table of terms changes."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import partial
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from holistic.accounts.actors import SYSTEM, Actor
from holistic.accounts.members import member_transaction
from holistic.accounts.models import Member
from holistic.alerts.models import Alert, Kind
from holistic.database.batches import write_in_batches
from holistic.errors import NotFound
from holistic.jobs.context import JobContext
from holistic.jobs.periodic import periodic
from holistic.jobs.queue import enqueue_once
from holistic.jobs.registry import NoInput, job
from memory.facts.editing import FactChange
from memory.models import Fact
from routines.constraints.alerts import alert_on_reviews
from routines.constraints.proposals import request_proposals
from routines.constraints.queries import binds, limits_for, standings_in
from routines.models import ConstraintReview, Plan, PlanItem
from routines.plans.constraint_flags import SOURCE, alert_on_flags, flag_tasks
from routines.plans.model_mapping import plan_state
from routines.plans.saving import store_plan
from routines.profiles.current_day import current_day
from routines.profiles.refit import request_refit
from routines.programmes.applying import apply_enrolments

# A member may have any number of plans ahead. Those after the nearest are left to a job.
CHECKED_AT_ONCE = 7
PLANS_A_BATCH = 2


def _recheck(member: Member, plan_ids: list[UUID]) -> None:
    """Call it under the member's lock. Changed flags add a revision."""
    limits = limits_for(member)
    for plan in member.plans.filter(pk__in=plan_ids).prefetch_related("blocks", "tasks"):
        state = plan_state(plan)
        flags = [task.flags for task in state.tasks()]
        flag_tasks(state, limits)
        if flags != [task.flags for task in state.tasks()]:
            summary = "Checked the tasks against changed constraints"
            store_plan(
                member=member,
                day=plan.date,
                state=state,
                author=SYSTEM,
                summary=summary,
                limits=limits,
            )


def recheck_after(change: FactChange) -> None:
    """It is called in the transaction that changes the facts."""
    member = change.member
    if not any(map(binds, [*change.added, *change.removed])):
        return
    ahead = list(_plans_ahead(member)[: CHECKED_AT_ONCE + 1])
    nearest, later = ahead[:CHECKED_AT_ONCE], ahead[CHECKED_AT_ONCE:]
    if ended := [fact.pk for fact in change.removed]:
        flagged = PlanItem.objects.filter(plan__member=member).exclude(flags=[])
        _unflag(flagged.exclude(plan__in=nearest), ended)
    _recheck(member, nearest)
    if change.added and later:
        enqueue_once(recheck_member, actor=SYSTEM, member=member)
    _follow_up(member, "a constraint was changed")


def _follow_up(member: Member, reason: str) -> None:
    standings = standings_in(member.facts.all())
    alert_on_reviews(member, standings)
    apply_enrolments(member, timezone.now())
    alert_on_flags(member, timezone.now())
    request_refit(member, reason)
    request_proposals(member, standings)


def _plans_ahead(member: Member) -> QuerySet[Plan, UUID]:
    """The ids of today's plan and later ones, nearest first."""
    plans = member.plans.filter(date__gte=current_day(member, timezone.now()))
    return plans.order_by("date").values_list("pk", flat=True)


def _unflag(tasks: QuerySet[PlanItem], fact_ids: list[int]) -> None:
    """Remove ended constraints' flags in bulk. Revisions hold no flags, so none is added."""
    tasks.filter(flags__1__isnull=True, flags__0__fact_id__in=fact_ids).update(flags=[])
    changed = []
    for task in tasks.filter(flags__1__isnull=False).only("flags"):
        if (left := [f for f in task.flags if f["fact_id"] not in fact_ids]) != task.flags:
            task.flags = left
            changed.append(task)
    PlanItem.objects.bulk_update(changed, ["flags"])


def request_recheck(*, actor: Actor) -> None:
    """Call it when the table of terms changes."""
    enqueue_once(recheck_everyone, actor=actor, lane="routines:recheck")


@job("routines.recheck_member", called="Check plans against constraints")
def recheck_member(job_context: JobContext, request: NoInput) -> dict[str, int]:
    return {"plans": _recheck_in_batches(job_context, job_context.member)}


@job("routines.recheck_constraints")
def recheck_everyone(job_context: JobContext, request: NoInput) -> dict[str, int]:
    """A new term can make any fact a constraint, so everyone's facts are read."""
    members, reached = list(Member.objects.filter(pk__in=Fact.objects.values("member"))), 0
    for done, member in enumerate(members):
        job_context.progress(done, len(members))
        was_bound = ConstraintReview.objects.filter(fact__member=member).exists()
        # They may have been erased since the job began.
        with suppress(NotFound):
            if was_bound or limits_for(member).constraints:
                _recheck_in_batches(job_context, member)
                with member_transaction(member), job_context.writing():
                    _follow_up(member, "the table of terms was changed")
                reached += 1
    return {"members": reached}


@periodic("routines.expire_breach_alerts", minutes=60)
def expire_breach_alerts(now: datetime) -> None:
    """Close those whose tasks are now in the past, or in a plan that was deleted."""
    alerts = Alert.objects.open().filter(kind=Kind.CONSTRAINT, source=SOURCE)
    for member in Member.objects.filter(pk__in=alerts.values("member")):
        with suppress(NotFound), member_transaction(member):
            alert_on_flags(member, now)


def _recheck_in_batches(job_context: JobContext, member: Member) -> int:
    @contextmanager
    def writing() -> Iterator[None]:
        job_context.check()
        with member_transaction(member), job_context.writing():
            yield

    plan_ids = list(_plans_ahead(member))
    write_in_batches(plan_ids, partial(_recheck, member), size=PLANS_A_BATCH, writing=writing)
    return len(plan_ids)
