import datetime as dt
from typing import Self
from uuid import UUID
from zoneinfo import ZoneInfo

from django.db.models import F
from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from pydantic import Field, model_validator
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.accounts.models import Member
from holistic.api.base import ApiView, ListView
from holistic.api.etags import seen_revision
from holistic.api.openapi import IF_MATCH, etag_route
from holistic.errors import Invalid
from routines.api.filters import TaskFilter
from routines.api.plan_responses import tagged
from routines.common.field_types import PlanDate
from routines.models import Plan, PlanItem
from routines.planning.move_task import move_task
from routines.plans.editing.operations import add_task, check_in, delete_task
from routines.plans.editing.requests import CheckInChange, NewTask, TaskChange
from routines.plans.schemas import TaskDetail, task_detail
from routines.timing.local_time import zoned


class TaskToAdd(NewTask):
    """Name a block, or a plan and a start. With no start, it takes the block's first free time."""

    analysis_id: UUID | None = None


class TaskUpdate(TaskChange):
    """A new start alone moves the task and keeps its length. A `date` moves it to that day."""

    date: PlanDate | None = None
    analysis_id: UUID | None = Field(None, description="Another plan of the member's to move to.")

    def day_for(self, task: PlanItem) -> dt.date:
        """The day that it names, by a date, a plan, a block or a full start time."""
        own, plans = task.plan.date, task.plan.member.plans.values_list("date", flat=True)
        if self.date not in (None, own):
            return self.date or own
        if self.analysis_id not in (None, task.plan_id):
            if (day := plans.filter(pk=self.analysis_id).first()) is None:
                raise Invalid({"analysis_id": "This member has no such plan."})
            return day
        if self.time_block_id not in (None, task.block_id):
            return plans.filter(blocks=self.time_block_id).first() or own
        if self.starts_at not in (None, task.starts_at) and self.starts_at:
            start = zoned(self.starts_at, ZoneInfo(task.plan.timezone))
            days = list(plans.filter(blocks__starts_at__lte=start, blocks__ends_at__gt=start))
            return own if own in days or not days else days[0]
        return own

    def for_another_day(self, task: PlanItem) -> TaskChange:
        """Without the place that it has now, which a client may send back as it read it."""
        place: dict[str, object] = {"time_block_id": task.block_id}
        place |= {name: getattr(task, name) for name in ("starts_at", "ends_at", "is_pinned")}
        return self.model_copy(update={n: None for n, v in place.items() if getattr(self, n) == v})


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

    @extend_schema(request=TaskUpdate, responses=TaskDetail, parameters=[IF_MATCH])
    def patch(self, request: Request, pk: UUID) -> Response:
        """Edit, move or resize a task, or move it to another day."""
        task, update = self.get_object(), self.parse(TaskUpdate)
        day = update.day_for(task)
        task = move_task(
            actor=self.actor,
            task=task,
            day=day,
            change=update if day == task.plan.date else update.for_another_day(task),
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
