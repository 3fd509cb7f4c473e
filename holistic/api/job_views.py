from typing import Annotated
from uuid import UUID

from django.shortcuts import get_object_or_404
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.api.base import ApiView, ListView
from holistic.api.job_responses import JobResponse, JobSchema, JobState
from holistic.api.openapi import job_route
from holistic.api.schemas import Source
from holistic.errors import Forbidden
from holistic.jobs.models import Job, Status
from holistic.jobs.queue import cancel


class ListedJobSchema(JobState):
    user_id: Annotated[str | None, Source(lambda job: job.member and job.member.user_id)]


class JobFilter(filters.FilterSet):  # type: ignore[misc]
    user_id = filters.CharFilter("member__user_id")
    kind = filters.CharFilter()
    status = filters.ChoiceFilter(choices=Status.choices)


class JobList(ListView):
    queryset = Job.objects.select_related("member").defer("input", "reference")
    filterset_class = JobFilter
    ordering = ("-created_at", "id")

    @extend_schema(responses=ListedJobSchema)
    def get(self, request: Request) -> Response:
        """Jobs, newest first. A result can be large, so it comes only with the job itself."""
        return self.page(self.get_queryset(), ListedJobSchema.dump_many)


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
        # Such a job may be the one that holds their plans to a new constraint.
        if not self.actor.is_staff and job.actor.kind in {"system", "staff"}:
            raise Forbidden("A member's key can't stop a job that staff or Holistic started.")
        return JobResponse(cancel(job), status=200)
