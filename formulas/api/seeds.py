from contextlib import suppress
from functools import cached_property
from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery
from django.http import Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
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
from holistic.api.base import ApiView
from holistic.errors import Problem
from holistic.web.body_limits import MB


class FindingSerializer(serializers.Serializer[Any]):
    severity = serializers.ChoiceField(["error", "warning"])
    code = serializers.CharField()
    path = serializers.CharField()
    message = serializers.CharField()


class SeedBodySerializer(serializers.Serializer[Any]):
    seed = serializers.JSONField(allow_null=True, help_text="See /api/seeds/schema.")
    agenda = serializers.CharField(
        required=False,
        allow_blank=True,
        allow_null=True,
        trim_whitespace=False,
        max_length=MAX_AGENDA_CHARS,
        help_text="The written policy that the seed must follow.",
    )


class CheckSerializer(serializers.Serializer[Any]):
    valid = serializers.BooleanField()
    problems = FindingSerializer(many=True)


class SeedSerializer(serializers.ModelSerializer[SeedVersion]):
    id = serializers.IntegerField(source="seed_id")
    name = serializers.CharField(source="seed.name")
    version = serializers.IntegerField(source="number")
    seed = serializers.JSONField(source="definition")
    problems = FindingSerializer(many=True)
    assumptions = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = SeedVersion
        fields = [
            *("id", "name", "version", "seed", "agenda"),
            *("problems", "assumptions", "author", "created_at"),
        ]


def created(version: SeedVersion) -> Response:
    location = f"/api/seeds/{version.seed_id}/versions/{version.number}"
    return Response(SeedSerializer(version).data, status=201, headers={"Location": location})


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
            # The handler meets a refusal again, unless the request is only replayed.
            with suppress(Problem, Http404, serializers.ValidationError):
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

    @extend_schema(request=SeedBodySerializer, responses=CheckSerializer)
    def post(self, request: Request) -> Response:
        """Check a seed, and against its agenda if one is given. Nothing is stored."""
        body = self.validated(SeedBodySerializer)
        findings = check_seed(body["seed"], agenda=body.get("agenda") or "")
        valid = all(finding.severity != "error" for finding in findings)
        return Response(CheckSerializer({"valid": valid, "problems": findings}).data)


class SeedsView(VersionWriter):
    serializer_class = SeedSerializer
    ordering = ("-seed_id",)

    def get_queryset(self) -> QuerySet[SeedVersion]:
        newest = SeedVersion.objects.filter(seed=OuterRef("seed")).order_by("-number")
        latest = SeedVersion.objects.filter(number=Subquery(newest.values("number")[:1]))
        return latest.select_related("seed")

    @extend_schema(operation_id="seeds_list", responses=SeedSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Each seed's latest version."""
        return self.page(self.get_queryset())

    @extend_schema(request=SeedBodySerializer, responses={201: SeedSerializer})
    def post(self, request: Request) -> Response:
        """Store a seed. A faulty one is 400, with `problems`."""
        return created(store_version(actor=self.actor, checked=self.checked))

    def check(self) -> Checked:
        body = self.validated(SeedBodySerializer)
        return check_version(body["seed"], agenda=body.get("agenda"))


class SeedView(FormulasView):
    serializer_class = SeedSerializer

    def get(self, request: Request, pk: int, number: int | None = None) -> Response:
        """One version of a seed: the latest, unless the route gives a number."""
        return Response(SeedSerializer(get_object_or_404(Seed, pk=pk).version(number)).data)


class VersionsView(VersionWriter):
    serializer_class = SeedSerializer
    queryset = SeedVersion.objects.none()
    ordering = ("-number",)

    @extend_schema(operation_id="seeds_versions_list", responses=SeedSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """A seed's versions, newest first."""
        return self.page(get_object_or_404(Seed, pk=pk).versions.all())

    @extend_schema(request=SeedBodySerializer, responses={201: SeedSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Add a version. It is held to the last one's agenda, unless `agenda` replaces that."""
        return created(store_version(actor=self.actor, checked=self.checked))

    def check(self) -> Checked:
        seed = get_object_or_404(Seed, pk=self.kwargs["pk"])
        body = self.validated(SeedBodySerializer)
        return check_version(body["seed"], seed=seed, agenda=body.get("agenda"))
