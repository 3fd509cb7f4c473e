"""The views that write. The rules are `routines.editing`'s, as they are for the API."""

from datetime import date
from typing import Annotated, Literal
from uuid import UUID

from django.http import HttpRequest, JsonResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from pydantic import BaseModel, Field, RootModel

from holistic.accounts.actors import Actor
from holistic.accounts.models import Member
from holistic.errors import NotFound, as_invalid
from holistic.staff.views import posted
from routines.admin.editor.pages import state_response
from routines.editing.changes import BlockChange, CheckInReport, NewTask, TaskChange
from routines.editing.editor import Editor
from routines.editing.edits import editing
from routines.editing.revisions import restore_revision, undo
from routines.models import Activity, Plan
from routines.planning.jobs import request_plan, request_replan
from routines.planning.orders import PlanOrder, Replan


class Seen(BaseModel):
    seen_revision: int


class AddTask(Seen):
    action: Literal["add"]
    change: NewTask

    def apply(self, editor: Editor) -> None:
        # Check-ins follow a catalogue activity by its slug.
        slugs = Activity.objects.filter(title=self.change.title).values_list("slug", flat=True)
        editor.add_task(self.change, activity=slugs.first() or "")


class ChangeTask(Seen):
    """A `check_in` of null takes one back. Left out, it stays."""

    action: Literal["task"]
    id: UUID
    change: TaskChange = TaskChange()
    check_in: CheckInReport | None = None

    def apply(self, editor: Editor) -> None:
        editor.change_task(self.id, self.change)
        if "check_in" in self.model_fields_set:
            editor.check_in(self.id, self.check_in)


class DeleteTask(Seen):
    action: Literal["delete"]
    id: UUID

    def apply(self, editor: Editor) -> None:
        editor.delete_task(self.id)


class ChangeBlock(Seen):
    action: Literal["block"]
    id: UUID
    change: BlockChange

    def apply(self, editor: Editor) -> None:
        editor.change_block(self.id, self.change)


class Undo(Seen):
    action: Literal["undo"]


class Restore(Seen):
    action: Literal["restore"]
    number: int = Field(ge=1, lt=2**31)


Edit = RootModel[
    Annotated[
        AddTask | ChangeTask | DeleteTask | ChangeBlock | Undo | Restore,
        Field(discriminator="action"),
    ]
]


def edit(request: HttpRequest, member_id: int, day: date) -> JsonResponse:
    asked = posted(request, Edit).root
    actor, plan, seen = Actor.staff(request), _plan(member_id, day), asked.seen_revision
    match asked:
        case Undo():
            undo(actor=actor, plan=plan, seen_revision=seen)
        case Restore():
            restore_revision(actor=actor, plan=plan, number=asked.number, seen_revision=seen)
        case _:
            with editing(actor=actor, plan=plan, now=timezone.now(), seen_revision=seen) as editor:
                asked.apply(editor)
    return state_response(request, plan.member, day, seen)


def replan(request: HttpRequest, member_id: int, day: date) -> JsonResponse:
    actor, plan = Actor.staff(request), _plan(member_id, day)
    job = request_replan(actor=actor, plan=plan, replan=posted(request, Replan), now=timezone.now())
    return JsonResponse({"job": job.id}, status=202)


def plan_day(request: HttpRequest, member_id: int, day: date) -> JsonResponse:
    member = get_object_or_404(Member, pk=member_id)
    with as_invalid():
        order = PlanOrder(date=day)
    job = request_plan(actor=Actor.staff(request), member=member, order=order, now=timezone.now())
    return JsonResponse({"job": job.id}, status=202)


def _plan(member_id: int, day: date) -> Plan:
    plan = Plan.objects.select_related("member").filter(member_id=member_id, date=day).first()
    if plan is None:
        raise NotFound("This plan no longer exists.")
    return plan
