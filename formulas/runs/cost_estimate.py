"""How many model calls a run would make, worked out without making any."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from datetime import date
from typing import Any

from django.utils import timezone
from pydantic import BaseModel

from formulas.models import Dataset, Run, SeedVersion
from formulas.runs.extraction.reader import Reader
from formulas.runs.model_calls import cached
from formulas.runs.select_documents import select
from holistic.errors import NotFound
from holistic.jobs.context import JobContext
from holistic.jobs.registry import job


class SeedOnDataset(BaseModel):
    version: int
    dataset: int | None = None
    as_of: date | None = None

    def load(self) -> tuple[SeedVersion, Dataset | None]:
        version = SeedVersion.objects.filter(pk=self.version).first()
        dataset = Dataset.objects.filter(pk=self.dataset).first() if self.dataset else None
        if version is None or (self.dataset and dataset is None):
            raise NotFound("The seed or the dataset has been deleted.")
        return version, dataset


@dataclass(frozen=True)
class CostEstimate:
    documents: int
    filtered_out: int
    labelled: int
    cached: int
    most_calls: int


def estimate(run: Run, check: Callable[[], None] = lambda: None) -> CostEstimate:
    """What a run, saved or not, costs if nothing stops early and no call is repeated."""
    subjects = select(run, Reader(run.version.formula, run.dataset.member), check).subjects
    passed = [candidate for subject in subjects for candidate in subject.candidates]
    keys = [each.key for each in passed if not each.is_labelled]
    known = cached(subjects)
    documents = run.documents.count()
    return CostEstimate(
        documents=documents,
        filtered_out=documents - len(passed),
        labelled=len(passed) - len(keys),
        cached=sum(key in known for key in keys),
        most_calls=len(set(keys).difference(known)),
    )


@job("formulas.estimate", called="Estimate a run's cost")
def estimate_job(job_context: JobContext, request: SeedOnDataset) -> dict[str, Any]:
    version, dataset = request.load()
    as_of = request.as_of or timezone.localdate(job_context.job.created_at)
    run = Run(version=version, dataset=dataset, as_of=as_of)
    return asdict(estimate(run, job_context.check))
