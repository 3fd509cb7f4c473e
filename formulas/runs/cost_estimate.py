"""How many model calls a run would make, worked out without making any."""

from collections.abc import Callable
from datetime import date
from typing import Any

from django.utils import timezone
from pydantic import BaseModel

from formulas.models import Dataset, Run, SeedVersion
from formulas.models.runs import DEFAULT_RECALL
from formulas.runs.extraction.reader import Reader
from formulas.runs.model_calls import cached
from formulas.runs.select_documents import filter_documents
from holistic.errors import NotFound
from holistic.jobs.context import JobContext
from holistic.jobs.registry import job


class SeedOnDataset(BaseModel):
    version: int
    dataset: int | None = None
    as_of: date | None = None
    recall: float = DEFAULT_RECALL

    def load(self) -> tuple[SeedVersion, Dataset | None]:
        version = SeedVersion.objects.filter(pk=self.version).first()
        dataset = Dataset.objects.filter(pk=self.dataset).first() if self.dataset else None
        if version is None or (self.dataset and dataset is None):
            raise NotFound("The seed or the dataset has been deleted.")
        return version, dataset


class RunEstimate(BaseModel):
    documents: int
    filtered_out: int
    labelled: int
    cached: int
    least_calls: int
    most_calls: int


def estimate(run: Run, check: Callable[[], None] = lambda: None) -> RunEstimate:
    """What a run, saved or not, costs if nothing stops early and no call is repeated."""
    reader = Reader(run.version.formula, run.dataset.member)
    selection = filter_documents(run, reader, check)
    unlabelled = [each for each in selection.documents if not each.candidate.is_labelled]
    known = cached(selection.subjects)
    new = [each for each in unlabelled if each.candidate.key not in known]
    is_whole = reader.has_model and not selection.is_searched
    return RunEstimate(
        documents=len(selection.documents),
        filtered_out=sum(len(subject.rest) for subject in selection.subjects),
        labelled=len(selection.documents) - len(unlabelled),
        cached=len(unlabelled) - len(new),
        least_calls=len({each.candidate.key for each in new if each.passes or is_whole}),
        most_calls=len({each.candidate.key for each in new}),
    )


@job("formulas.estimate", called="Estimate a run's cost")
def estimate_job(job_context: JobContext, request: SeedOnDataset) -> dict[str, Any]:
    version, dataset = request.load()
    as_of = request.as_of or timezone.localdate(job_context.job.created_at)
    run = Run(version=version, dataset=dataset, as_of=as_of, recall=request.recall)
    return estimate(run, job_context.check).model_dump()
