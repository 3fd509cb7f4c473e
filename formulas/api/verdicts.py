from typing import Annotated, Any, Literal

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from formulas.api.datasets import DocumentSchema
from formulas.api.seeds import FormulasView
from formulas.models import Reading, Run, Verdict
from formulas.runs.csv_export import csv_download
from formulas.runs.evidence import evidence, verdicts_with_evidence
from holistic.api.base import ListView
from holistic.api.openapi import query
from holistic.api.schemas import Schema, Source, one_of


class QuoteSchema(Schema):
    document: int
    row: int
    quote: str
    start: int
    end: int
    fields: dict[str, Any]
    source: Annotated[str, one_of(Reading.Source.values)]


class VerdictSchema(Schema):
    subject: str
    status: Annotated[str, one_of(Verdict.Status.values)]
    output: Any
    possible_verdicts: Any
    partial: bool = Field(description="Unread documents could change the numbers.")
    proven: bool = Field(description="No unread document could change the verdict.")
    filtered_out: int = Field(description="Documents that match no keyword and were not read.")
    unread: int
    error: str
    evidence: Annotated[list[QuoteSchema], Source(evidence)]
    trace: Any


class UnreadSchema(Schema):
    document: DocumentSchema
    reason: str


class Format(Schema):
    format: Literal["json", "csv"] = "json"


class VerdictsView(ListView, FormulasView):
    queryset = Verdict.objects.none()
    filterset_fields = ["status", "subject"]
    ordering = ("subject",)

    @extend_schema(
        parameters=query(Format),
        responses={(200, "application/json"): VerdictSchema, (200, "text/csv"): str},
    )
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        """A run's verdicts, by subject. `?format=csv` gives all of them in one file."""
        run = get_object_or_404(Run, pk=pk)
        verdicts = verdicts_with_evidence(run)
        if self.parse_query(Format).format == "csv":
            return csv_download(run, self.filter_queryset(verdicts))
        return self.page(verdicts, VerdictSchema.dump_many)


class QueueView(ListView, FormulasView):
    queryset = Reading.objects.none()
    ordering = ("pk",)

    @extend_schema(responses=UnreadSchema)
    def get(self, request: Request, pk: int) -> Response:
        """The labelling queue: the unread documents of the run's undecided subjects."""
        queue = Reading.objects.to_label().filter(verdict__run=get_object_or_404(Run, pk=pk))
        return self.page(queue.select_related("document"), UnreadSchema.dump_many)
