from datetime import date
from typing import Annotated, Any
from uuid import UUID

from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from formulas.api.job_kinds import ESTIMATE_JOB, RUN_JOB
from formulas.api.seeds import FormulasView
from formulas.models import Dataset, EarlyStop, Run, Seed
from formulas.models.runs import DEFAULT_RECALL
from formulas.runs.cost_estimate import SeedOnDataset, estimate_job
from formulas.runs.run_job import resume_run, start_run
from holistic.api.base import ListView
from holistic.api.job_responses import JobResponse
from holistic.api.openapi import job_route
from holistic.api.schemas import (
    NOT_BOOLEAN,
    Date,
    Integer,
    Schema,
    Source,
    Timestamp,
    id_in,
    one_of,
)
from holistic.jobs.queue import enqueue

ReadyDataset = Annotated[Dataset, id_in(Dataset.objects.ready())]


class SeedOnDatasetRequest(Schema):
    dataset: ReadyDataset
    version: Integer | None = Field(None, description="Or the published one.")
    as_of: Date | None = Field(None, description="Or today. Later documents are left out.")
    recall: Annotated[float, Field(gt=0, le=1), NOT_BOOLEAN] | None = Field(
        None, description="The share of relevant documents to find, or 0.95. 1 reads everything."
    )


class BudgetRequest(Schema):
    max_calls: Annotated[int, Field(ge=0, le=2**31 - 1), NOT_BOOLEAN] | None = None


class NewRunRequest(BudgetRequest, SeedOnDatasetRequest):
    early_stop: Annotated[str, one_of(EarlyStop.values)] | None = None
    use_filter: bool = True


class RunSchema(Schema):
    id: int
    seed: Annotated[int, Source("version.seed_id")]
    version: Annotated[int, Source("version.number")]
    dataset: Annotated[int, Source("dataset_id")]
    as_of: date = Field(description="The day on which documents' ages are taken.")
    early_stop: Annotated[str, one_of(EarlyStop.values)]
    use_filter: bool
    recall: float
    estimated_recall: float | None = Field(
        description="The share of relevant documents found. Null until the run has ended."
    )
    recall_interval: list[float] | None = Field(
        description="The lowest and highest that it may be, at 95% confidence."
    )
    max_calls: int | None
    status: str
    job: Annotated[UUID | None, Source("job_id")]
    model_calls: int
    error: str = Field(description="Empty, unless every model call failed.")
    warnings: Any
    created_at: Timestamp
    finished_at: Timestamp | None


class SeedRunsView(ListView, FormulasView):
    queryset = Run.objects.none()

    @extend_schema(responses=RunSchema)
    def get(self, request: Request, pk: int) -> Response:
        """A seed's runs, newest first."""
        runs = Run.objects.filter(version__seed=get_object_or_404(Seed, pk=pk))
        return self.page(runs.select_related("version", "job"), RunSchema.dump_many)

    @job_route(NewRunRequest, RUN_JOB)
    def post(self, request: Request, pk: int) -> Response:
        """Judge a dataset."""
        seed, body = get_object_or_404(Seed, pk=pk), self.parse(NewRunRequest)
        job = start_run(
            actor=self.actor,
            version=seed.version(body.version),
            dataset=body.dataset,
            as_of=body.as_of or timezone.localdate(),
            early_stop=body.early_stop or EarlyStop.PROVEN,
            max_calls=body.max_calls,
            use_filter=body.use_filter,
            recall=body.recall or DEFAULT_RECALL,
        )
        return JobResponse(job)


class EstimateView(FormulasView):
    @job_route(SeedOnDatasetRequest, ESTIMATE_JOB)
    def post(self, request: Request, pk: int) -> Response:
        """Count the model calls that a run would make, at least and at most."""
        seed, body = get_object_or_404(Seed, pk=pk), self.parse(SeedOnDatasetRequest)
        wanted = SeedOnDataset(
            version=seed.version(body.version).pk,
            dataset=body.dataset.pk,
            as_of=body.as_of,
            recall=body.recall or DEFAULT_RECALL,
        )
        return JobResponse(enqueue(estimate_job, wanted, actor=self.actor))


class RunView(FormulasView):
    @extend_schema(responses=RunSchema)
    def get(self, request: Request, pk: int) -> Response:
        """A run."""
        return Response(RunSchema.dump(get_object_or_404(Run, pk=pk)))


class ResumeView(FormulasView):
    @job_route(BudgetRequest, RUN_JOB)
    def post(self, request: Request, pk: int) -> Response:
        """Go on with a run that has ended. Without `max_calls`, it keeps its limit."""
        run = get_object_or_404(Run, pk=pk)
        limit = self.parse(BudgetRequest).sent().get("max_calls", run.max_calls)
        return JobResponse(resume_run(actor=self.actor, run=run, max_calls=limit))
