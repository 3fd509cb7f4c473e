from typing import Any, Literal

from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from formulas.api.job_kinds import COMPARISON_JOB
from formulas.api.runs import BudgetSerializer, DatasetField, RunSerializer
from formulas.api.seeds import FormulasView
from formulas.models import Comparison, Seed, Verdict
from formulas.runs.comparisons import CHANGES, compared, count_changes, start_comparison
from holistic.api.job_responses import JobResponse
from holistic.api.openapi import job_route
from holistic.errors import Invalid


class NewComparisonSerializer(BudgetSerializer):
    dataset = DatasetField()
    before = serializers.IntegerField(default=None, help_text="Or the version before `after`.")
    after = serializers.IntegerField(default=None, help_text="Or the latest version.")
    as_of = serializers.DateField(default=timezone.localdate, help_text="Or today.")


class ComparisonSerializer(serializers.ModelSerializer[Comparison]):
    before = RunSerializer()
    after = RunSerializer()
    subjects = serializers.SerializerMethodField(help_text="By change. Null until it is finished.")

    class Meta:
        model = Comparison
        fields = ["id", "before", "after", "subjects", "created_at"]

    def get_subjects(self, comparison: Comparison) -> dict[str, int] | None:
        return count_changes(comparison) if comparison.is_finished else None


class ChangeSerializer(serializers.Serializer[Any]):
    subject = serializers.CharField()
    change = serializers.ChoiceField(CHANGES)
    before = serializers.JSONField(source="before_output")
    after = serializers.JSONField(source="output")


class ChangeQuery(BaseModel):
    change: Literal["changed", "unknown", "same"] | None = None


class SeedComparisonsView(FormulasView):
    @job_route(NewComparisonSerializer, COMPARISON_JOB)
    def post(self, request: Request, pk: int) -> Response:
        """Run two versions on a dataset, and count the verdicts that change."""
        seed, body = get_object_or_404(Seed, pk=pk), self.validated(NewComparisonSerializer)
        after = seed.version(body["after"])
        if body["before"] is None and after.number == 1:
            raise Invalid({"before": "There is no earlier version to compare with."})
        _, job = start_comparison(
            actor=self.actor,
            before=seed.version(after.number - 1 if body["before"] is None else body["before"]),
            after=after,
            dataset=body["dataset"],
            as_of=body["as_of"],
            max_calls=body["max_calls"],
        )
        return JobResponse(job)


class ComparisonView(FormulasView):
    serializer_class = ComparisonSerializer

    def get(self, request: Request, pk: int) -> Response:
        """A comparison's two runs, and how many verdicts change."""
        return Response(ComparisonSerializer(get_object_or_404(Comparison, pk=pk)).data)


class ChangesView(FormulasView):
    serializer_class = ChangeSerializer
    ordering = ("subject",)
    queryset = Verdict.objects.none()

    @extend_schema(
        parameters=[OpenApiParameter("change", enum=CHANGES)], responses=ChangeSerializer(many=True)
    )
    def get(self, request: Request, pk: int) -> Response:
        """Each subject's output under both versions."""
        rows = compared(get_object_or_404(Comparison, pk=pk))
        change = self.parse_query(ChangeQuery).change
        return self.page(rows.filter(change=change) if change else rows)
