from typing import Any

from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from formulas.api.job_kinds import ESTIMATE_JOB, RUN_JOB
from formulas.api.seeds import FormulasView
from formulas.models import Dataset, EarlyStop, Run, Seed
from formulas.runs.cost_estimate import SeedOnDataset, estimate_job
from formulas.runs.run_job import resume_run, start_run
from holistic.api.job_responses import JobResponse
from holistic.api.openapi import job_route
from holistic.jobs.queue import enqueue

MOST = 2**31 - 1


class DatasetField(serializers.PrimaryKeyRelatedField[Dataset]):
    def __init__(self, **options: Any) -> None:
        super().__init__(
            queryset=Dataset.objects.ready(), pk_field=serializers.IntegerField(), **options
        )


class SeedOnDatasetSerializer(serializers.Serializer[Any]):
    dataset = DatasetField()
    version = serializers.IntegerField(default=None, allow_null=True, help_text="Or the latest.")


class BudgetSerializer(serializers.Serializer[Any]):
    max_calls = serializers.IntegerField(default=None, allow_null=True, min_value=0, max_value=MOST)


class NewRunSerializer(SeedOnDatasetSerializer, BudgetSerializer):
    as_of = serializers.DateField(default=None, allow_null=True, help_text="Or today.")
    early_stop = serializers.ChoiceField(EarlyStop.values, default=None, allow_null=True)
    use_filter = serializers.BooleanField(default=True)


class RunSerializer(serializers.ModelSerializer[Run]):
    seed = serializers.IntegerField(source="version.seed_id")
    version = serializers.IntegerField(source="version.number")
    status = serializers.CharField()

    class Meta:
        model = Run
        fields = [
            *("id", "seed", "version", "dataset", "as_of", "early_stop", "use_filter", "max_calls"),
            *("status", "job", "model_calls", "warnings", "created_at", "finished_at"),
        ]


class SeedRunsView(FormulasView):
    serializer_class = RunSerializer
    queryset = Run.objects.none()

    @extend_schema(responses=RunSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """A seed's runs, newest first."""
        runs = Run.objects.filter(version__seed=get_object_or_404(Seed, pk=pk))
        return self.page(runs.select_related("version", "job"))

    @job_route(NewRunSerializer, RUN_JOB)
    def post(self, request: Request, pk: int) -> Response:
        """Judge a dataset."""
        seed, body = get_object_or_404(Seed, pk=pk), self.validated(NewRunSerializer)
        job = start_run(
            actor=self.actor,
            version=seed.version(body["version"]),
            dataset=body["dataset"],
            as_of=body["as_of"] or timezone.localdate(),
            early_stop=body["early_stop"] or EarlyStop.PROVEN,
            max_calls=body["max_calls"],
            use_filter=body["use_filter"],
        )
        return JobResponse(job)


class EstimateView(FormulasView):
    @job_route(SeedOnDatasetSerializer, ESTIMATE_JOB)
    def post(self, request: Request, pk: int) -> Response:
        """Count the model calls that a run would make at most."""
        seed, body = get_object_or_404(Seed, pk=pk), self.validated(SeedOnDatasetSerializer)
        wanted = SeedOnDataset(version=seed.version(body["version"]).pk, dataset=body["dataset"].pk)
        return JobResponse(enqueue(estimate_job, wanted, actor=self.actor))


class RunView(FormulasView):
    serializer_class = RunSerializer

    def get(self, request: Request, pk: int) -> Response:
        """A run."""
        return Response(RunSerializer(get_object_or_404(Run, pk=pk)).data)


class ResumeView(FormulasView):
    @job_route(BudgetSerializer, RUN_JOB)
    def post(self, request: Request, pk: int) -> Response:
        """Go on with a run that has ended. Without `max_calls`, it keeps its limit."""
        run = get_object_or_404(Run, pk=pk)
        limit = self.validated(BudgetSerializer, partial=True).get("max_calls", run.max_calls)
        return JobResponse(resume_run(actor=self.actor, run=run, max_calls=limit))
