"""Keeping current plans' flags true as constraints and term groups change."""

from datetime import datetime

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from pydantic import BaseModel

from holistic.accounts.actors import SYSTEM, Actor
from holistic.accounts.models import Member
from holistic.jobs.queue import enqueue
from holistic.jobs.registry import job
from holistic.jobs.run import Run
from memory.facts import FactChange
from routines.constraints.queries import checker_for
from routines.days import current_day
from routines.models import MemberConstraint, PlanItem
from routines.rows import draft_of
from routines.storing import lock_day, store_plan


@transaction.atomic
def recheck_plans(member: Member, now: datetime) -> None:
    """Today's plan and later ones, and any that has a flag. Changed flags add a revision."""
    today = current_day(member, now)
    lock_day(member, today)
    flagged = PlanItem.objects.filter(plan__member=member).exclude(flags=[]).values("plan")
    plans = member.plans.filter(Q(date__gte=today) | Q(pk__in=flagged))
    checker = None
    for plan in plans.prefetch_related("blocks", "tasks"):
        checker = checker or checker_for(member)
        store_plan(
            member=member,
            day=plan.date,
            draft=draft_of(plan),
            author=str(SYSTEM),
            summary="Checked the tasks against changed constraints",
            # Nobody changed a task, so undo steps over this revision.
            undo_to=plan.revisions.values_list("undo_to", flat=True).first(),
            checker=checker,
        )


def recheck_after(change: FactChange) -> None:
    if any(fact.category == "constraint" for fact in [*change.added, *change.removed]):
        recheck_plans(change.member, timezone.now())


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
