"""Keeping current plans' flags true as constraints and term groups change."""

from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from pydantic import BaseModel

from holistic.accounts.actors import SYSTEM, Actor
from holistic.accounts.models import Member
from holistic.jobs.queue import enqueue
from holistic.jobs.registry import job
from holistic.jobs.run import Run
from memory.facts import FactChange
from routines.constraints.flags import flag_tasks
from routines.constraints.queries import checker_for
from routines.days import current_day
from routines.models import MemberConstraint, Plan, PlanItem
from routines.rows import draft_of
from routines.storing import lock_day, store_plan


@transaction.atomic
def recheck_plans(member: Member, now: datetime) -> None:
    """Today's plan and later ones. Changed flags add a revision."""
    today = current_day(member, now)
    lock_day(member, today)
    _recheck(member, member.plans.filter(date__gte=today))


def _recheck(member: Member, plans: QuerySet[Plan]) -> None:
    checker = None
    for plan in plans.prefetch_related("blocks", "tasks"):
        checker = checker or checker_for(member)
        draft = draft_of(plan)
        flags = [task.flags for task in draft.tasks()]
        flag_tasks(draft, checker)
        if flags != [task.flags for task in draft.tasks()]:
            summary = "Checked the tasks against changed constraints"
            store_plan(
                member=member,
                day=plan.date,
                draft=draft,
                author=SYSTEM,
                summary=summary,
                checker=checker,
            )


def recheck_after(change: FactChange) -> None:
    member, now = change.member, timezone.now()
    if ended := [fact.pk for fact in change.removed if fact.category == "constraint"]:
        today = current_day(member, now)
        flagged = PlanItem.objects.filter(plan__member=member).exclude(flags=[])
        _unflag(flagged.filter(plan__date__lt=today), ended)
        _recheck(member, member.plans.filter(date__gte=today, pk__in=flagged.values("plan")))
    if any(fact.category == "constraint" for fact in change.added):
        recheck_plans(member, now)


def _unflag(tasks: QuerySet[PlanItem], fact_ids: list[int]) -> None:
    """For days that are over, which may be years' worth. Revisions hold no flags to change."""
    tasks.filter(flags__1__isnull=True, flags__0__fact_id__in=fact_ids).update(flags=[])
    changed = []
    for task in tasks.filter(flags__1__isnull=False).only("flags"):
        if (left := [f for f in task.flags if f["fact_id"] not in fact_ids]) != task.flags:
            task.flags = left
            changed.append(task)
    PlanItem.objects.bulk_update(changed, ["flags"])


class Recheck(BaseModel):
    """The job covers everyone who has a constraint."""


def request_recheck(*, actor: Actor) -> None:
    """Call it when a term group changes."""
    enqueue(recheck_everyone, Recheck(), actor=actor, lane="routines:recheck")


@job("routines.recheck_constraints")
def recheck_everyone(run: Run, request: Recheck) -> dict[str, int]:
    constrained = Member.objects.filter(pk__in=MemberConstraint.objects.values("member"))
    ids = list(constrained.values_list("pk", flat=True))
    for done, pk in enumerate(ids):
        run.progress(done, len(ids))
        with run.writing():
            for member in Member.objects.select_for_update(no_key=True).filter(pk=pk):
                recheck_plans(member, timezone.now())
    return {"members": len(ids)}
