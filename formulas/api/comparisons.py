from typing import Annotated, Any

from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from formulas.api.job_kinds import COMPARISON_JOB
from formulas.api.runs import BudgetRequest, ReadyDataset, RunSchema
from formulas.api.seeds import FormulasView
from formulas.models import Comparison, Seed, Verdict
from formulas.runs.comparisons import CHANGES, compared, count_changes, start_comparison
from holistic.api.base import ListView
from holistic.api.job_responses import JobResponse
from holistic.api.openapi import job_route, query
from holistic.api.schemas import Date, Integer, Omittable, Schema, Source, Timestamp, one_of
from holistic.errors import Invalid

Change = Annotated[str, one_of(CHANGES)]


class NewComparisonRequest(BudgetRequest):
    dataset: ReadyDataset
    before: Omittable[Integer] = Field(None, description="Or the version before `after`.")
    after: Omittable[Integer] = Field(None, description="Or the latest version.")
    as_of: Date = Field(default_factory=timezone.localdate, description="Or today.")


class ComparisonSchema(Schema):
    id: int
    before: RunSchema
    after: RunSchema
    subjects: dict[str, int] | None = Field(description="By change. Null until it is finished.")
    created_at: Timestamp


class ChangeSchema(Schema):
    subject: str
    change: Change
    before: Annotated[Any, Source("before_output")]
    after: Annotated[Any, Source("output")]


class ChangeQuery(Schema):
    change: Omittable[Change] = None


class SeedComparisonsView(FormulasView):
    @job_route(NewComparisonRequest, COMPARISON_JOB)
    def post(self, request: Request, pk: int) -> Response:
        """Run two versions on a dataset, and count the verdicts that change."""
        seed, body = get_object_or_404(Seed, pk=pk), self.parse(NewComparisonRequest)
        after = seed.latest if body.after is None else seed.version(body.after)
        if body.before is None and after.number == 1:
            raise Invalid({"before": "There is no earlier version to compare with."})
        _, job = start_comparison(
            actor=self.actor,
            before=seed.version(after.number - 1 if body.before is None else body.before),
            after=after,
            dataset=body.dataset,
            as_of=body.as_of,
            max_calls=body.max_calls,
        )
        return JobResponse(job)


class ComparisonView(FormulasView):
    @extend_schema(responses=ComparisonSchema)
    def get(self, request: Request, pk: int) -> Response:
        """A comparison's two runs, and how many verdicts change."""
        comparison = get_object_or_404(Comparison, pk=pk)
        subjects = count_changes(comparison) if comparison.is_finished else None
        return Response(ComparisonSchema.dump(comparison, subjects=subjects))


class ChangesView(ListView, FormulasView):
    ordering = ("subject",)
    queryset = Verdict.objects.none()

    @extend_schema(parameters=query(ChangeQuery), responses=ChangeSchema)
    def get(self, request: Request, pk: int) -> Response:
        """Each subject's output under both versions."""
        rows = compared(get_object_or_404(Comparison, pk=pk))
        change = self.parse_query(ChangeQuery).change
        return self.page(rows.filter(change=change) if change else rows, ChangeSchema.dump_many)
