from dataclasses import asdict
from typing import Any, Literal

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from pydantic import BaseModel
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from formulas.api.datasets import DocumentSerializer
from formulas.api.seeds import FormulasView
from formulas.models import Reading, Run, Verdict
from formulas.runs.csv_export import csv_download
from formulas.runs.evidence import evidence, verdicts_with_evidence


class QuoteSerializer(serializers.Serializer[Any]):
    document = serializers.IntegerField()
    row = serializers.IntegerField()
    quote = serializers.CharField()
    start = serializers.IntegerField()
    end = serializers.IntegerField()

    def get_fields(self) -> dict[str, Any]:
        """A serializer has attributes of its own by these two names."""
        source = serializers.ChoiceField(Reading.Source.values)
        return super().get_fields() | {"fields": serializers.DictField(), "source": source}


class VerdictSerializer(serializers.ModelSerializer[Verdict]):
    evidence = serializers.SerializerMethodField()

    class Meta:
        model = Verdict
        fields = [
            *("subject", "status", "output", "possible_verdicts", "partial", "proven"),
            *("filtered_out", "unread", "error", "evidence", "trace"),
        ]

    @extend_schema_field(QuoteSerializer(many=True))
    def get_evidence(self, verdict: Verdict) -> list[dict[str, Any]]:
        return [asdict(quote) for quote in evidence(verdict)]


class UnreadSerializer(serializers.ModelSerializer[Reading]):
    document = DocumentSerializer()

    class Meta:
        model = Reading
        fields = ["document", "reason"]


class Format(BaseModel):
    format: Literal["json", "csv"] = "json"


class VerdictsView(FormulasView):
    serializer_class = VerdictSerializer
    queryset = Verdict.objects.none()
    filterset_fields = ["status", "subject"]
    ordering = ("subject",)

    @extend_schema(
        operation_id="runs_verdicts_list",
        parameters=[OpenApiParameter("format", enum=["json", "csv"])],
        responses={200: VerdictSerializer(many=True), (200, "text/csv"): str},
    )
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        """A run's verdicts, by subject. `?format=csv` gives all of them in one file."""
        run = get_object_or_404(Run, pk=pk)
        verdicts = verdicts_with_evidence(run)
        if self.parse_query(Format).format == "csv":
            return csv_download(run, self.filter_queryset(verdicts))
        return self.page(verdicts)


class QueueView(FormulasView):
    serializer_class = UnreadSerializer
    queryset = Reading.objects.none()
    ordering = ("pk",)

    @extend_schema(responses=UnreadSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """The labelling queue: the unread documents of the run's undecided subjects."""
        queue = Reading.objects.to_label().filter(verdict__run=get_object_or_404(Run, pk=pk))
        return self.page(queue.select_related("document"))
