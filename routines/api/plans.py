import datetime as dt
from uuid import UUID

from django.utils import timezone
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel, RootModel
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.api.base import ApiView, ListView
from holistic.api.etags import seen_revision
from holistic.api.job_responses import JobResponse
from holistic.api.openapi import IF_MATCH, etag_route, job_route, job_with
from holistic.errors import Invalid, NotFound
from routines.api.filters import PlanFilter
from routines.api.plan_responses import plan_response
from routines.models import Plan
from routines.planning.jobs import generate_job, request_plan_for, request_replan
from routines.planning.requests import PlanOrder, Replan
from routines.plans.editing.operations import delete_plan
from routines.plans.schemas import PlanDocument, serialize_plans
from routines.profiles.current_day import current_day


class PlannedDays(BaseModel):
    plan_duration: str
    days: list[PlanDocument]


class Planned(RootModel[PlanDocument | PlannedDays]):
    """A plan, or several when `days` is above 1."""


PLAN_JOB = job_with("PlanJob", Planned, kind=generate_job, analysis_id=UUID)


@extend_schema(tags=["plans"])
class GenerateView(ApiView):
    members_words = ["preferences"]
    words_are = "in their wishes for a plan"

    @job_route(PlanOrder, PLAN_JOB)
    def post(self, request: Request, user_id: str) -> JobResponse:
        """Plan one day or several. A day that has a plan keeps it, unless `force_new`."""
        order = self.parse(PlanOrder)
        job = request_plan_for(actor=self.actor, user_id=user_id, order=order, now=timezone.now())
        return JobResponse(job)


@extend_schema(tags=["plans"])
class DayView(ApiView):
    @etag_route(PlanDocument, OpenApiParameter("date", dt.date, "path"))
    def get(self, request: Request, user_id: str, date: str) -> Response:
        """The member's plan for a local date."""
        try:
            plan = self.member.plans.filter(date=dt.date.fromisoformat(date)).first()
        except ValueError:
            raise Invalid({"date": f"{date} is not a date."}) from None
        if plan is None:
            raise NotFound(f"This member has no plan for {date}.")
        return plan_response(plan)


@extend_schema(tags=["plans"])
class TodayView(ApiView):
    @etag_route(PlanDocument)
    def get(self, request: Request, user_id: str) -> Response:
        """The plan of the member's current day, which lasts until they go to bed."""
        day = current_day(self.member, timezone.now())
        plan = self.member.plans.filter(date=day).first()
        if plan is None:
            raise NotFound(f"This member has no plan for today, {day}.")
        return plan_response(plan)


@extend_schema(tags=["plans"])
class LatestView(ApiView):
    @etag_route(PlanDocument)
    def get(self, request: Request, user_id: str) -> Response:
        """The member's plan with the latest date."""
        plan = self.member.plans.order_by("-date").first()
        if plan is None:
            raise NotFound("This member has no plan yet.")
        return plan_response(plan)


@extend_schema(tags=["plans"])
class PlanList(ListView):
    queryset = Plan.objects.select_related("member").prefetch_related("blocks", "tasks")
    filterset_class = PlanFilter
    ordering = ["-created_at", "id"]

    @extend_schema(responses=PlanDocument)
    def get(self, request: Request) -> Response:
        """Plans, the most recently created first."""
        return self.page(self.get_queryset(), serialize_plans)


@extend_schema(tags=["plans"])
class OnePlanView(ApiView):
    queryset = Plan.objects.select_related("member")


class PlanView(OnePlanView):
    @etag_route(PlanDocument)
    def get(self, request: Request, pk: UUID) -> Response:
        """A plan."""
        return plan_response(self.get_object())

    @extend_schema(parameters=[IF_MATCH])
    def delete(self, request: Request, pk: UUID) -> Response:
        """Delete a plan, with its check-ins and revisions."""
        delete_plan(plan=self.get_object(), seen_revision=seen_revision(request, pk))
        return Response(status=204)


class RegenerateView(OnePlanView):
    @job_route(Replan, PLAN_JOB, parameters=[IF_MATCH])
    def post(self, request: Request, pk: UUID) -> JobResponse:
        """Plan the day, the rest of it or one block again, keeping what people touched."""
        job = request_replan(
            actor=self.actor,
            plan=self.get_object(),
            replan=self.parse(Replan),
            now=timezone.now(),
            seen_revision=seen_revision(request, pk),
        )
        return JobResponse(job)
