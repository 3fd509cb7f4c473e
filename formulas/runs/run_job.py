"""Starting and resuming a run, and the job that carries it out."""

from datetime import date
from typing import Any

from django.db import transaction
from pydantic import BaseModel

from formulas.models import Dataset, EarlyStop, Run, SeedVersion, Verdict
from formulas.models.runs import DEFAULT_RECALL
from formulas.runs.execution import execute, lane_of, require_answers, require_dates
from holistic.accounts.actors import Actor
from holistic.errors import Conflict, NotFound
from holistic.jobs.context import JobContext
from holistic.jobs.models import Job
from holistic.jobs.queue import enqueue
from holistic.jobs.registry import job


class RunRequest(BaseModel):
    run: int


@job("formulas.run", called="Run a seed")
def run_job(job_context: JobContext, request: RunRequest) -> dict[str, Any]:
    run = Run.objects.select_related("version", "dataset__member").filter(pk=request.run).first()
    if run is None:
        raise NotFound("The run has been deleted.")
    execute(run, writing=job_context.writing, progress=job_context.progress)
    require_answers(run)
    return {
        "id": run.pk,
        "model_calls": run.model_calls,
        "decided": run.verdicts.filter(status=Verdict.Status.DECIDED).count(),
        "undecided": run.verdicts.filter(status=Verdict.Status.UNDECIDED).count(),
        "estimated_recall": run.estimated_recall,
        "recall_interval": run.recall_interval,
        "warnings": run.warnings,
    }


@transaction.atomic
def start_run(
    *,
    actor: Actor,
    version: SeedVersion,
    dataset: Dataset,
    as_of: date,
    early_stop: str = EarlyStop.PROVEN,
    max_calls: int | None = None,
    use_filter: bool = True,
    recall: float = DEFAULT_RECALL,
) -> Job:
    run = Run(
        version=version,
        dataset=dataset,
        as_of=as_of,
        early_stop=early_stop,
        max_calls=max_calls,
        use_filter=use_filter,
        recall=recall,
    )
    require_dates(run)
    run.save()
    return _queue(actor, run)


@transaction.atomic
def resume_run(*, actor: Actor, run: Run, max_calls: int | None) -> Job:
    """Go on with a run. `max_calls` is its new limit, which counts the calls already made."""
    run = Run.objects.select_for_update().get(pk=run.pk)
    if run.job and not run.job.ended:
        raise Conflict("This run is still going.")
    run.max_calls = max_calls
    return _queue(actor, run)


def _queue(actor: Actor, run: Run) -> Job:
    run.job = enqueue(
        run_job,
        RunRequest(run=run.pk),
        actor=actor,
        member=run.dataset.member,
        lane=lane_of(run),
        extra={"run_id": run.pk},
    )
    run.save(update_fields=["job", "max_calls"])
    return run.job
