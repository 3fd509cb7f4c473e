"""Adding `safety` to the answer to a request whose words raised a concern."""

import json

from django.http import HttpResponseBase, JsonResponse
from rest_framework.response import Response

from holistic.api.job_responses import JobResponse
from holistic.jobs.models import Job
from holistic.safety.replies import Safety


def add_safety(response: HttpResponseBase, safety: Safety) -> None:
    field = {"safety": safety.model_dump(mode="json")}
    if isinstance(response, JobResponse):
        # A caller who waits is answered from the job's row.
        Job.objects.filter(pk=response.job.pk).update(extra=response.job.extra | field)
    if isinstance(response, Response) and isinstance(response.data, dict):
        response.data = response.data | field
    elif isinstance(response, JsonResponse):
        response.content = json.dumps(json.loads(response.content) | field)
