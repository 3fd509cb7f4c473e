"""Answering with a job, and waiting for it when the caller prefers."""

import re
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.jobs.models import Job
from holistic.web.exchange import exchange_of

MAX_WAIT_SECONDS = 60


class ProblemSerializer(serializers.Serializer[Any]):
    type = serializers.CharField()
    title = serializers.CharField()
    status = serializers.IntegerField()
    code = serializers.CharField(help_text="Stable, for programs.")
    detail = serializers.CharField(help_text="For people.")
    errors = serializers.DictField(  # type: ignore[assignment]
        child=serializers.ListField(child=serializers.CharField()), required=False
    )
    problems = serializers.ListField(
        child=serializers.DictField(), required=False, help_text="What is wrong with a seed."
    )


class ProgressSerializer(serializers.Serializer[Any]):
    done = serializers.IntegerField()
    total = serializers.IntegerField()


class JobSerializer(serializers.ModelSerializer[Job]):
    progress = ProgressSerializer(source="*")
    result = serializers.JSONField(read_only=True, allow_null=True)
    error = serializers.SerializerMethodField()

    class Meta:
        model = Job
        fields = [
            "id",
            "kind",
            "status",
            "progress",
            "result",
            "error",
            "created_at",
            "finished_at",
        ]
        read_only_fields = fields

    @extend_schema_field(ProblemSerializer(allow_null=True))
    def get_error(self, job: Job) -> Any:
        return job.error

    def to_representation(self, job: Job) -> dict[str, Any]:
        body = super().to_representation(job)
        result = body["result"] if isinstance(body["result"], dict) else {}
        return body | {name: result.get(name, value) for name, value in job.extra.items()}


class JobResponse(Response):
    """What a view returns for a job. The web server does the waiting, after the commit."""

    def __init__(self, job: Job, status: int = 202) -> None:
        headers = {"Location": f"/api/jobs/{job.pk}"}
        super().__init__(JobSerializer(job).data, status=status, headers=headers)
        self.job = job


def as_preferred(request: Request, response: JobResponse) -> JobResponse:
    """Honour `Prefer: wait`. The web server waits, and then asks for the job again."""
    wish = re.search(r'\bwait\s*=\s*"?(\d{1,9})', request.headers.get("Prefer", ""), re.IGNORECASE)
    if wish is None:
        return response
    job, seconds = response.job, min(int(wish[1]), MAX_WAIT_SECONDS)
    exchange = exchange_of(request)
    if seconds and not job.ended and not exchange.has_waited:
        exchange.wait_for = (job.pk, seconds)
    response.status_code = 200 if job.ended else 202
    response["Preference-Applied"] = f"wait={seconds}"
    return response
