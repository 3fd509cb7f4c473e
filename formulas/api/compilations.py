from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from formulas.api.job_kinds import COMPILE_JOB
from formulas.api.seeds import FindingSerializer, FormulasView
from formulas.compiling import Approach
from formulas.models import Compilation, CompilationStep
from formulas.seeds.compile_job import start_compile
from holistic.api.job_responses import JobResponse
from holistic.api.openapi import job_route


class ApproachField(serializers.ChoiceField):
    def to_internal_value(self, data: Any) -> Any:
        return super().to_internal_value(str(data).strip().lower())


class CompileSerializer(serializers.Serializer[Any]):
    # Line numbers in refusals count from the text as it was sent.
    agenda = serializers.CharField(trim_whitespace=False, allow_blank=True)
    approach = ApproachField(
        [approach.value for approach in Approach],
        required=False,
        allow_null=True,
        help_text="By default plan_and_act, or outline if no model is set.",
    )


class CompilationStepSerializer(serializers.ModelSerializer[CompilationStep]):
    problems = FindingSerializer(many=True)

    class Meta:
        model = CompilationStep
        fields = ["position", "kind", "prompt", "content", "problems", "error", "created_at"]


class CompilationSerializer(serializers.ModelSerializer[Compilation]):
    status = serializers.CharField(help_text="running, compiled, failed or stopped")
    seed_id = serializers.IntegerField(source="version.seed_id", allow_null=True)
    problems = FindingSerializer(many=True)

    class Meta:
        model = Compilation
        fields = ["id", "approach", "status", "job", "seed_id", "error", "problems", "created_at"]


class CompilationDetailSerializer(CompilationSerializer):
    steps = CompilationStepSerializer(many=True)

    class Meta(CompilationSerializer.Meta):
        fields = [*CompilationSerializer.Meta.fields, "agenda", "steps"]


class CompileView(FormulasView):
    @job_route(CompileSerializer, COMPILE_JOB)
    def post(self, request: Request) -> JobResponse:
        """Turn an agenda into a seed that has been checked against it."""
        return JobResponse(start_compile(actor=self.actor, **self.validated(CompileSerializer)))


class CompilationsView(FormulasView):
    serializer_class = CompilationSerializer

    def get_queryset(self) -> QuerySet[Compilation]:
        return Compilation.objects.select_related("job", "version")

    @extend_schema(operation_id="compilations_list", responses=CompilationSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Attempts to compile an agenda, newest first."""
        return self.page(self.get_queryset())


class CompilationView(FormulasView):
    serializer_class = CompilationDetailSerializer

    def get(self, request: Request, pk: int) -> Response:
        """One attempt, with every prompt, reply and check."""
        return Response(CompilationDetailSerializer(get_object_or_404(Compilation, pk=pk)).data)
