from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from holistic.api.base import ApiView
from holistic.api.job_responses import JobResponse, JobSchema
from holistic.api.openapi import job_route
from holistic.jobs.models import Job
from holistic.jobs.queue import cancel


class JobView(ApiView):
    @job_route()
    def get(self, request: Request, pk: UUID) -> JobResponse:
        """A job's status, progress and result. Without `Prefer`, it is 200 even while it runs."""
        jobs = Job.objects.for_actor(self.actor).defer("input")
        return JobResponse(get_object_or_404(jobs, pk=pk), status=200)


class CancelJobView(ApiView):
    @extend_schema(responses=JobSchema)
    def post(self, request: Request, pk: UUID) -> JobResponse:
        """Stop a job. One that has ended is returned as it is."""
        job = get_object_or_404(Job.objects.for_actor(self.actor), pk=pk)
        return JobResponse(cancel(job), status=200)
