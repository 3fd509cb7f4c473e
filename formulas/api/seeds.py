from contextlib import suppress
from functools import cached_property
from typing import Annotated, Any, Literal

from django.db.models import OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.http import Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from formulas.language import json_schema
from formulas.models import Seed, SeedVersion
from formulas.seeds.versions import (
    MAX_AGENDA_CHARS,
    Checked,
    check_seed,
    check_version,
    store_version,
)
from holistic.api.base import ApiView, ListView
from holistic.api.schemas import Schema, Source, Timestamp
from holistic.errors import Problem
from holistic.web.body_limits import MB


class FindingSchema(Schema):
    severity: Literal["error", "warning"]
    code: str
    path: str
    message: str


class SeedBodyRequest(Schema):
    seed: Any = Field(description="See /api/seeds/schema.")
    agenda: str | None = Field(
        None,
        max_length=MAX_AGENDA_CHARS,
        description="The written policy that the seed must follow.",
    )


Draft = Annotated[bool, Field(description="True stores it without publishing it.")]
Renames = Annotated[
    dict[str, str], Field(description="Fields of the version before, and their names in this one.")
]


class NewSeedRequest(SeedBodyRequest):
    draft: Draft = False


class NewVersionRequest(NewSeedRequest):
    renames: Renames | None = None


class CheckSchema(Schema):
    valid: bool
    problems: list[FindingSchema]


class SeedSchema(Schema):
    id: Annotated[int, Source("seed_id")]
    name: Annotated[str, Source("seed.name")]
    version: Annotated[int, Source("number")]
    seed: Annotated[Any, Source("definition")]
    agenda: str = Field(description="The written policy that it must follow.")
    problems: list[FindingSchema]
    assumptions: list[str]
    renames: Renames
    status: Literal["draft", "published", "retired", "discarded"]
    author: str
    created_at: Timestamp
    published_by: str
    published_at: Timestamp | None


def created(version: SeedVersion) -> Response:
    location = f"/api/seeds/{version.seed_id}/versions/{version.number}"
    return Response(SeedSchema.dump(version), status=201, headers={"Location": location})


class FormulasView(ApiView):
    staff_only = True
    max_body_bytes = 8 * MB
    max_json_values = 500_000


class VersionWriter(FormulasView):
    """A POST that stores a version checks it first, before the transaction takes the lock."""

    def check(self) -> Checked:
        raise NotImplementedError

    def prepare(self) -> None:
        if self.request.data:
            # A refusal is left to the handler, which does not run for a replayed request.
            with suppress(Problem, Http404):
                self.checked = self.check()

    @cached_property
    def checked(self) -> Checked:
        return self.check()


class SchemaView(FormulasView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> Response:
        """The JSON Schema of a seed."""
        return Response(json_schema())


class CheckView(FormulasView):
    writes = False

    @extend_schema(request=SeedBodyRequest, responses=CheckSchema)
    def post(self, request: Request) -> Response:
        """Check a seed, and against its agenda if one is given. Nothing is stored."""
        body = self.parse(SeedBodyRequest)
        findings = check_seed(body.seed, agenda=body.agenda or "")
        valid = all(finding.severity != "error" for finding in findings)
        return Response({"valid": valid, "problems": FindingSchema.dump_many(findings)})


class SeedsView(ListView, VersionWriter):
    ordering = ("-seed_id",)

    def get_queryset(self) -> QuerySet[SeedVersion]:
        newest = SeedVersion.objects.filter(seed=OuterRef("seed")).order_by("-number")
        current = Coalesce("seed__published_number", Subquery(newest.values("number")[:1]))
        return SeedVersion.objects.filter(number=current).select_related("seed")

    @extend_schema(responses=SeedSchema)
    def get(self, request: Request) -> Response:
        """Each seed's published version or, until it has one, its latest draft."""
        return self.page(self.get_queryset(), SeedSchema.dump_many)

    @extend_schema(request=NewSeedRequest, responses={201: SeedSchema})
    def post(self, request: Request) -> Response:
        """Store a seed. A faulty one is 400, with `problems`."""
        return created(store_version(actor=self.actor, checked=self.checked))

    def check(self) -> Checked:
        body = self.parse(NewSeedRequest)
        return check_version(body.seed, agenda=body.agenda, draft=body.draft)


class SeedView(FormulasView):
    @extend_schema(responses=SeedSchema)
    def get(self, request: Request, pk: int, number: int | None = None) -> Response:
        """One version of a seed: the published one, unless the route gives a number."""
        return Response(SeedSchema.dump(get_object_or_404(Seed, pk=pk).version(number)))


class VersionsView(ListView, VersionWriter):
    queryset = SeedVersion.objects.none()
    ordering = ("-number",)

    @extend_schema(responses=SeedSchema)
    def get(self, request: Request, pk: int) -> Response:
        """A seed's versions, newest first."""
        return self.page(get_object_or_404(Seed, pk=pk).versions.all(), SeedSchema.dump_many)

    @extend_schema(request=NewVersionRequest, responses={201: SeedSchema})
    def post(self, request: Request, pk: int) -> Response:
        """Add a version, and publish it. It keeps the seed's agenda, unless you send one."""
        return created(store_version(actor=self.actor, checked=self.checked))

    def check(self) -> Checked:
        seed = get_object_or_404(Seed, pk=self.kwargs["pk"])
        body = self.parse(NewVersionRequest)
        return check_version(
            body.seed, seed=seed, agenda=body.agenda, renames=body.renames, draft=body.draft
        )
