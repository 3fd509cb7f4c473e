"""What a running job shows to a caller who streams it. It passes through the job's row."""

from typing import Any

from pydantic import BaseModel

from holistic.jobs.models import Job


class Shown(BaseModel):
    """Both parts only grow, and the job's result begins with them."""

    text: str = ""
    tools: list[dict[str, Any]] = []


def open_stream(job: Job) -> None:
    """Call it in the transaction that queues the job. Its ending drops what was shown."""
    Job.objects.filter(pk=job.pk).unfinished().update(stream=Shown().model_dump())
