from typing import Annotated
from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from pydantic import BeforeValidator, Field
from rest_framework.request import Request
from rest_framework.response import Response

from formulas.api.job_kinds import COMPILE_JOB
from formulas.api.seeds import Draft, FindingSchema, FormulasView
from formulas.compiling.approaches import Approach
from formulas.models import Compilation
from formulas.seeds.compile_job import start_compile
from holistic.api.base import ListView
from holistic.api.job_responses import JobResponse
from holistic.api.openapi import job_route
from holistic.api.schemas import Schema, Source, Timestamp, one_of

AnyApproach = Annotated[
    str, one_of(Approach), BeforeValidator(lambda name: str(name).strip().lower())
]


class CompileRequest(Schema):
    # It is not trimmed, because line numbers in refusals count from the text as it was sent.
    agenda: str
    approach: AnyApproach | None = Field(
        None, description="By default outline or, for prose when a model is set, plan_and_act."
    )
    draft: Draft = False


class CompilationStepSchema(Schema):
    position: int
    kind: str
    prompt: str
    content: str = Field(description="The model's reply, or the seed checked.")
    problems: list[FindingSchema]
    error: str
    created_at: Timestamp


class CompilationSchema(Schema):
    id: int
    approach: str
    status: str = Field(description="running, compiled, failed or stopped")
    job: Annotated[UUID | None, Source("job_id")]
    seed_id: Annotated[int | None, Source(lambda row: row.version and row.version.seed_id)]
    error: str
    problems: list[FindingSchema]
    created_at: Timestamp


class CompilationDetailSchema(CompilationSchema):
    agenda: str
    steps: Annotated[list[CompilationStepSchema], Source(lambda row: list(row.steps.all()))]


class CompileView(FormulasView):
    @job_route(CompileRequest, COMPILE_JOB)
    def post(self, request: Request) -> JobResponse:
        """Turn an agenda into a seed that has been checked against it."""
        return JobResponse(start_compile(actor=self.actor, **dict(self.parse(CompileRequest))))


class CompilationsView(ListView, FormulasView):
    queryset = Compilation.objects.select_related("job", "version")

    @extend_schema(responses=CompilationSchema)
    def get(self, request: Request) -> Response:
        """Attempts to compile an agenda, newest first."""
        return self.page(self.get_queryset(), CompilationSchema.dump_many)


class CompilationView(FormulasView):
    @extend_schema(responses=CompilationDetailSchema)
    def get(self, request: Request, pk: int) -> Response:
        """One attempt, with every prompt, reply and check."""
        return Response(CompilationDetailSchema.dump(get_object_or_404(Compilation, pk=pk)))
