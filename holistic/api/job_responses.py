"""Answering with a job, and waiting for it when the caller prefers."""

import re
from typing import Annotated, Any
from uuid import UUID

from pydantic import Field, SkipValidation
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.api.schemas import Omittable, Schema, Source, Timestamp, one_of
from holistic.jobs.models import Job, Status
from holistic.web.exchange import exchange_of

MAX_WAIT_SECONDS = 60


class ProblemSchema(Schema):
    type: str
    title: str
    status: int
    code: str = Field(description="Stable, for programs.")
    detail: str = Field(description="For people.")
    errors: Omittable[dict[str, list[str]]] = None
    problems: Omittable[list[dict[str, Any]]] = Field(
        None, description="What is wrong with a seed."
    )


class ProgressSchema(Schema):
    done: int
    total: int


class JobState(Schema):
    id: UUID
    kind: str
    status: Annotated[str, one_of(Status.values)]
    progress: Annotated[ProgressSchema, Source(lambda job: job)]
    error: SkipValidation[ProblemSchema | None]
    created_at: Timestamp
    finished_at: Timestamp | None


class JobSchema(JobState):
    result: Any


class JobResponse(Response):
    """What a view returns for a job. The web server does the waiting, after the commit."""

    def __init__(self, job: Job, status: int = 202) -> None:
        body = JobSchema.dump(job)
        # A job has its extra fields from the start. Its result may then correct them.
        result = body["result"] if isinstance(body["result"], dict) else {}
        body |= {name: result.get(name, value) for name, value in job.extra.items()}
        super().__init__(body, status=status, headers={"Location": f"/api/jobs/{job.pk}"})
        self.job = job


def as_preferred(request: Request, response: JobResponse, *, waits: bool) -> JobResponse:
    """Honour `Prefer: wait`. The web server waits, and then asks for the job again."""
    wish = re.search(r'\bwait\s*=\s*"?(\d{1,9})', request.headers.get("Prefer", ""), re.IGNORECASE)
    if wish is None and not waits:
        return response
    job, seconds = response.job, min(int(wish[1]), MAX_WAIT_SECONDS) if wish else MAX_WAIT_SECONDS
    exchange = exchange_of(request)
    if seconds and not job.ended and not exchange.has_waited:
        exchange.wait_for = (job.pk, seconds)
    response.status_code = 200 if job.ended else 202
    response["Preference-Applied"] = f"wait={seconds}"
    return response
