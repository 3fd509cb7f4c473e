"""Replanning from admin, where a second click or a lost reply repeats the request."""

from datetime import datetime

from django.db import transaction
from django.db.models import Subquery

from holistic.accounts.actors import Actor
from holistic.errors import Conflict
from holistic.jobs.models import Job, Status
from routines.models import Plan
from routines.planning.jobs import generate_job, request_replan
from routines.planning.requests import PlanJob, Replan
from routines.plans.saving import lock_plan


@transaction.atomic
def replan_once(
    *, actor: Actor, plan: Plan, replan: Replan, now: datetime, shown_revision: int | None = None
) -> Job:
    """A repeated request gets the running job, or is refused until the new plan has been seen."""
    plan = lock_plan(plan)
    own = Job.objects.filter(
        member=plan.member,
        kind=generate_job.name,
        extra__analysis_id=str(plan.id),
        requested_by__ref=actor.ref,
    )
    for job in own.unfinished():
        asked = PlanJob.model_validate(job.input)
        if asked.order.force_new and asked.replan.model_dump() == replan.model_dump():
            return job
    if shown_revision and shown_revision != plan.revision:
        shown_at = plan.revisions.filter(number=shown_revision).values("created_at")
        if own.filter(status=Status.SUCCEEDED, created_at__gt=Subquery(shown_at)).exists():
            raise Conflict("The replanning that you asked for is done. Look before you ask again.")
    return request_replan(actor=actor, plan=plan, replan=replan, now=now)
