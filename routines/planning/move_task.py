"""Moving a task to another day. It is here because that day may have to be planned first."""

from datetime import date, datetime
from uuid import uuid4

from django.db import transaction

from holistic.accounts.actors import Actor
from holistic.errors import Conflict, NotFound
from routines.common.choices import CheckInStatus
from routines.common.weekdays import day_in_words
from routines.models import Plan, PlanItem
from routines.planning.generating import ensure_plan
from routines.plans.editing.apply_changes import TASK_GONE
from routines.plans.editing.describe_changes import summarise_arrival
from routines.plans.editing.operations import change_task, open_editor, store_edits
from routines.plans.editing.requests import TaskChange
from routines.plans.saving import lock_day, lock_plan
from routines.plans.state import PlanState, TaskState
from routines.profiles.current_day import current_day


@transaction.atomic
def move_task(
    *,
    actor: Actor,
    task: PlanItem,
    day: date,
    change: TaskChange,
    now: datetime,
    seen_revision: int | None = None,
) -> PlanItem:
    """Move a task to `day`, and make `change` to it there. Each of the two plans gets a revision.

    A skipped task stays as the record of its day, and the other day gets a new one like it.
    """
    if day == task.plan.date:
        return change_task(
            actor=actor, task=task, change=change, now=now, seen_revision=seen_revision
        )
    source = lock_plan(task.plan, seen_revision)
    leaving = open_editor(source, now)
    if (moved := leaving.state.task(task.id)) is None:
        raise NotFound(TASK_GONE)
    is_skipped = moved.status == CheckInStatus.SKIPPED
    if moved.status and not is_skipped:
        message = f"“{moved.title}” is checked in on {source.date}. Clear its check-in to move it."
        raise Conflict(message, code="checked_in")
    target = _plan_to_join(source, day, now)
    arriving = open_editor(target, now)
    _refuse_second_dose(moved, arriving.state, day)
    before = arriving.state.model_copy(deep=True)
    arrival = moved.model_copy(update={"id": uuid4(), "check_in": None} if is_skipped else {})
    arriving.take_in(arrival, change, leaving.state.tz)
    arriving.check_moves()
    verb = "Copied" if is_skipped else "Moved"
    headline = f"{verb} “{arrival.title}” from {day_in_words(source.date)} to {day_in_words(day)}"
    if not is_skipped:
        # Its row has to leave the one plan before it can join the other.
        leaving.delete_task(moved.id)
        source = store_edits(actor=actor, plan=source, editor=leaving, summary=headline)
    summary = summarise_arrival(headline, arrival, before, arriving.state)
    target = store_edits(actor=actor, plan=target, editor=arriving, summary=summary)
    move_id = uuid4()
    for plan in () if is_skipped else (source, target):
        plan.revisions.filter(number=plan.revision).update(move_id=move_id)
    return PlanItem.objects.get(pk=arrival.id)


def _plan_to_join(source: Plan, day: date, now: datetime) -> Plan:
    if plan := lock_day(source.member, day):
        return plan
    if day < current_day(source.member, now):
        raise Conflict(f"{day} is over, and has no plan.", code="no_plan")
    return ensure_plan(member=source.member, day=day, now=now)


def _refuse_second_dose(task: TaskState, state: PlanState, day: date) -> None:
    for other in state.tasks() if task.is_medication else ():
        is_same = task.commitment_id and other.commitment_id == task.commitment_id
        if is_same or other.title.casefold() == task.title.casefold():
            message = f"{day} has “{other.title}” already, so this would be a second dose."
            raise Conflict(message, code="second_dose")
