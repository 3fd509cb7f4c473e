from typing import Self
from uuid import UUID

from django.db.models import F
from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from pydantic import model_validator
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.accounts.models import Member
from holistic.api.base import ApiView, ListView
from holistic.api.etags import seen_revision
from holistic.api.openapi import IF_MATCH, etag_route
from holistic.errors import Invalid
from routines.api.filters import TaskFilter
from routines.api.plan_responses import tagged
from routines.models import Plan, PlanItem
from routines.plans.editing.operations import add_task, change_task, check_in, delete_task
from routines.plans.editing.requests import CheckInChange, NewTask, TaskChange
from routines.plans.schemas import TaskDetail, task_detail


class TaskToAdd(NewTask):
    """Name a block, or a plan and a start. With no start, it takes the block's first free time."""

    analysis_id: UUID | None = None


class CheckInReport(CheckInChange):
    """A field left out stays as it is, and null clears it."""

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not self.model_fields_set:
            raise ValueError("Give a status, a rating or notes")
        return self


@extend_schema(tags=["tasks"])
class TaskList(ListView):
    queryset = PlanItem.objects.none()
    filterset_class = TaskFilter
    ordering = ["planned_at", "plan_id", "block__block_order", "task_order_in_block"]

    @extend_schema(responses=TaskDetail)
    def get(self, request: Request) -> Response:
        """Tasks, plan by plan, each plan's in the order of its day."""
        tasks = PlanItem.objects.for_actor(self.actor).annotate(planned_at=F("plan__created_at"))
        tasks = tasks.prefetch_related("plan__member")
        return self.page(tasks, lambda page: list(map(task_detail, page)))

    @extend_schema(request=TaskToAdd, responses={201: TaskDetail}, parameters=[IF_MATCH])
    def post(self, request: Request) -> Response:
        """Add a task."""
        new = self.parse(TaskToAdd)
        if not (new.analysis_id or new.time_block_id):
            raise Invalid({"time_block_id": "Give a time_block_id, or the plan's analysis_id."})
        which = {"pk": new.analysis_id} if new.analysis_id else {"blocks": new.time_block_id}
        plan = get_object_or_404(Plan.objects.for_actor(self.actor), **which)
        seen = seen_revision(request, plan.id)
        task = add_task(
            actor=self.actor, plan=plan, new=new, now=timezone.now(), seen_revision=seen
        )
        response = tagged(task.plan, task_detail(task), status=201)
        response["Location"] = f"/api/plan-items/{task.id}"
        return response


@extend_schema(tags=["tasks"])
class OneTaskView(ApiView):
    queryset = PlanItem.objects.select_related("plan__member")


class TaskView(OneTaskView):
    @etag_route(TaskDetail)
    def get(self, request: Request, pk: UUID) -> Response:
        """A task."""
        task = self.get_object()
        return tagged(task.plan, task_detail(task))

    @extend_schema(request=TaskChange, responses=TaskDetail, parameters=[IF_MATCH])
    def patch(self, request: Request, pk: UUID) -> Response:
        """Edit, move or resize a task."""
        task = self.get_object()
        task = change_task(
            actor=self.actor,
            task=task,
            change=self.parse(TaskChange),
            now=timezone.now(),
            seen_revision=seen_revision(request, task.plan_id),
        )
        return tagged(task.plan, task_detail(task))

    @extend_schema(parameters=[IF_MATCH])
    def delete(self, request: Request, pk: UUID) -> Response:
        """Delete a task."""
        task = self.get_object()
        seen = seen_revision(request, task.plan_id)
        delete_task(actor=self.actor, task=task, now=timezone.now(), seen_revision=seen)
        return tagged(Plan.objects.get(pk=task.plan_id), None, status=204)


class CheckInView(OneTaskView):
    members_words = ["notes"]
    words_are = "in a check-in note"

    def speaker(self) -> Member:
        member: Member = self.get_object().plan.member
        return member

    @extend_schema(request=CheckInReport, responses=TaskDetail, parameters=[IF_MATCH])
    def post(self, request: Request, pk: UUID) -> Response:
        """Say how a task went. What is left out stays as it was."""
        task = self.get_object()
        task = check_in(
            actor=self.actor,
            task=task,
            change=self.parse(CheckInReport),
            now=timezone.now(),
            seen_revision=seen_revision(request, task.plan_id),
        )
        return tagged(task.plan, task_detail(task))
