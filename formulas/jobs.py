"""The app's background work, and the functions that queue it."""

from dataclasses import asdict
from datetime import date, datetime
from functools import partial
from typing import Any

from django.db import transaction
from pydantic import BaseModel

from formulas.compiling import job as _compile_job  # noqa: F401 (registers the job)
from formulas.datasets.importing import Layout, import_dataset
from formulas.datasets.member_subjects import IMPORT, drop_files_of_the_erased, left_out_of
from formulas.datasets.saving import drop_abandoned
from formulas.models import Dataset, EarlyStop, Run, SeedVersion, Verdict
from formulas.runs import comparisons  # noqa: F401 (registers the job)
from formulas.runs.execution import estimate, execute, lane_of, require_dates
from formulas.runs.keyword_suggestions import suggest_keywords
from formulas.runs.recompute import resettle
from holistic.accounts.actors import Actor
from holistic.errors import Conflict, NotFound
from holistic.jobs.context import JobContext
from holistic.jobs.models import Job
from holistic.jobs.periodic import periodic
from holistic.jobs.queue import enqueue
from holistic.jobs.registry import job


class DatasetImport(Layout):
    name: str


class RunRequest(BaseModel):
    run: int


class SeedOnDataset(BaseModel):
    version: int
    dataset: int | None = None

    def load(self) -> tuple[SeedVersion, Dataset | None]:
        version = SeedVersion.objects.filter(pk=self.version).first()
        dataset = Dataset.objects.filter(pk=self.dataset).first() if self.dataset else None
        if version is None or (self.dataset and dataset is None):
            raise NotFound("The seed or the dataset has been deleted.")
        return version, dataset


@job(IMPORT)
def import_dataset_job(job_context: JobContext, request: DatasetImport) -> dict[str, Any]:
    if not job_context.job.chunks.exists():
        raise Conflict("The file was removed when a member was erased. Upload it again.")
    with job_context.upload() as file:
        dataset, skipped = import_dataset(
            file,
            name=request.name,
            layout=request,
            file_name=job_context.job.upload_name,
            writing=job_context.writing,
            progress=job_context.progress,
            left_out=partial(left_out_of, job_context.job),
        )
    return {
        "id": dataset.pk,
        "documents": dataset.document_count,
        "subjects": dataset.subject_count,
        "skipped": skipped,
    }


@job("formulas.run")
def run_job(job_context: JobContext, request: RunRequest) -> dict[str, Any]:
    run = Run.objects.select_related("version", "dataset__member").filter(pk=request.run).first()
    if run is None:
        raise NotFound("The run has been deleted.")
    execute(run, writing=job_context.writing, progress=job_context.progress)
    return {
        "id": run.pk,
        "model_calls": run.model_calls,
        "decided": run.verdicts.filter(status=Verdict.Status.DECIDED).count(),
        "undecided": run.verdicts.filter(status=Verdict.Status.UNDECIDED).count(),
        "warnings": run.warnings,
    }


@job("formulas.estimate")
def estimate_job(job_context: JobContext, request: SeedOnDataset) -> dict[str, Any]:
    version, dataset = request.load()
    run = Run(version=version, dataset=dataset, as_of=job_context.job.created_at.date())
    return asdict(estimate(run, job_context.check))


@job("formulas.suggest_keywords")
def suggest_keywords_job(job_context: JobContext, request: SeedOnDataset) -> dict[str, Any]:
    version, dataset = request.load()
    found = suggest_keywords(version, dataset, writing=job_context.writing, check=job_context.check)
    return {"keywords": [{"keyword": each.keyword, "documents": each.documents} for each in found]}


@periodic("formulas.drop_abandoned_imports", minutes=60)
def drop_abandoned_imports(now: datetime) -> None:
    drop_abandoned(now)


@periodic("formulas.finish_changes", minutes=1)
def finish_changes(now: datetime) -> None:
    """What a label, a deletion or an erasure could not finish at the time."""
    drop_files_of_the_erased()
    resettle(Verdict.objects.filter(change_pending__isnull=False))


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
) -> Job:
    run = Run(
        version=version,
        dataset=dataset,
        as_of=as_of,
        early_stop=early_stop,
        max_calls=max_calls,
        use_filter=use_filter,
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
