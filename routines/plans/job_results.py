"""A job that stores plans keeps only their revisions' ids, so it holds no copy of a plan."""

from collections.abc import Iterable
from typing import Any

from holistic.jobs.models import Job
from routines.models import Plan, PlanRevision
from routines.plans.editing.undo_and_restore import state_at
from routines.plans.schemas import serialize_states


def reference_to(plans: Iterable[Plan]) -> dict[str, Any]:
    """By revision, since a plan that is deleted and planned again has the same id."""
    ids = [plan.revisions.values_list("pk", flat=True).get(number=plan.revision) for plan in plans]
    return {"revisions": ids, "days": len(ids)}


def plans_made(job: Job) -> dict[str, Any] | None:
    """The plans as the job left them, without those that have been deleted since."""
    reference = job.reference or {}
    revisions = PlanRevision.objects.filter(pk__in=reference["revisions"])
    rows = revisions.select_related("plan__member").order_by("plan__date")
    documents = serialize_states([(row.plan, state_at(row), row.number) for row in rows])
    if reference["days"] == 1:
        return documents[0] if documents else None
    return {"plan_duration": f"{reference['days']} days", "days": documents}
