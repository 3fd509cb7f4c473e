"""The day editor's views that change a plan. They call the same functions as the API."""

from datetime import date
from typing import Annotated, Literal
from uuid import UUID, uuid4

from django.db.models import F
from django.http import HttpRequest, JsonResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from pydantic import BaseModel, Field, RootModel

from holistic.accounts.actors import Actor
from holistic.accounts.models import Member
from holistic.database.restarts import restartable
from holistic.errors import Invalid, NotFound, as_invalid
from holistic.staff.views import posted
from routines.admin.day_editor.pages import state_response
from routines.admin.replanning import replan_once
from routines.models import Activity, Plan, PlanItem, TimeBlock
from routines.planning.jobs import request_plan
from routines.planning.requests import PlanOrder, Replan
from routines.plans.editing.apply_changes import Editor
from routines.plans.editing.operations import editing
from routines.plans.editing.requests import BlockChange, CheckInChange, NewTask, TaskChange
from routines.plans.editing.undo_and_restore import restore_revision, revision_of, state_at, undo

RevisionNumber = Annotated[int, Field(ge=1, lt=2**31)]


class SeenPlan(BaseModel):
    seen_revision: int


class AddTask(SeenPlan):
    """The page chooses the id, so it knows its task when it sees it, even if the reply is lost."""

    action: Literal["add"]
    id: UUID = Field(default_factory=uuid4)
    change: NewTask
    check_in: CheckInChange = CheckInChange()

    def apply(self, editor: Editor, plan: Plan) -> None:
        if editor.state.task(self.id):
            return
        if any(table.objects.filter(pk=self.id).exists() for table in (PlanItem, TimeBlock)):
            raise Invalid({"id": "That id is taken."})
        # Check-ins follow a catalogue activity by its slug.
        activities = Activity.objects.filter(title=self.change.title)
        details = activities.values("effort", "ingredients", "strains", activity=F("slug")).first()
        editor.add_task(self.change, details=details, task_id=self.id)
        editor.check_in(self.id, self.check_in)


class ChangeTask(SeenPlan):
    """With `from_revision`, a task that has been removed is first brought back from there."""

    action: Literal["task"]
    id: UUID
    change: TaskChange = TaskChange()
    check_in: CheckInChange = CheckInChange()
    from_revision: RevisionNumber | None = None

    def apply(self, editor: Editor, plan: Plan) -> None:
        if self.from_revision and not editor.state.task(self.id):
            editor.bring_back(self.id, state_at(revision_of(plan, self.from_revision)))
        editor.change_task(self.id, self.change)
        editor.check_in(self.id, self.check_in)


class DeleteTask(SeenPlan):
    action: Literal["delete"]
    id: UUID

    def apply(self, editor: Editor, plan: Plan) -> None:
        editor.delete_task(self.id)


class ChangeBlock(SeenPlan):
    action: Literal["block"]
    id: UUID
    change: BlockChange

    def apply(self, editor: Editor, plan: Plan) -> None:
        editor.change_block(self.id, self.change)


class Undo(SeenPlan):
    action: Literal["undo"]


class Restore(SeenPlan):
    action: Literal["restore"]
    number: RevisionNumber


AnyEdit = AddTask | ChangeTask | DeleteTask | ChangeBlock | Undo | Restore
Edit = RootModel[Annotated[AnyEdit, Field(discriminator="action")]]


class AskedReplan(BaseModel):
    replan: Replan = Replan()
    shown_revision: RevisionNumber | None = None


def edit(request: HttpRequest, member_id: int, day: date) -> JsonResponse:
    asked = posted(request, Edit).root
    plan = _plan(member_id, day)
    _apply(asked, Actor.staff(request), plan)
    return state_response(request, plan.member, day, asked.seen_revision)


@restartable
def _apply(asked: AnyEdit, actor: Actor, plan: Plan) -> None:
    seen = asked.seen_revision
    match asked:
        case Undo():
            undo(actor=actor, plan=plan, now=timezone.now(), seen_revision=seen)
        case Restore():
            restore_revision(actor=actor, plan=plan, number=asked.number, seen_revision=seen)
        case _:
            with editing(actor=actor, plan=plan, now=timezone.now(), seen_revision=seen) as editor:
                asked.apply(editor, plan)


def replan(request: HttpRequest, member_id: int, day: date) -> JsonResponse:
    actor, plan = Actor.staff(request), _plan(member_id, day)
    asked = posted(request, AskedReplan)
    job = replan_once(
        actor=actor,
        plan=plan,
        replan=asked.replan,
        now=timezone.now(),
        shown_revision=asked.shown_revision,
    )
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
