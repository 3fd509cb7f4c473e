"""One function for each change. Each appends one revision, or refuses and changes nothing.

`seen_revision` is the revision that the person was looking at. If the plan has moved on since,
the change is refused with `StaleRevision`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from django.db import transaction

from holistic.accounts.actors import Actor
from holistic.errors import Conflict
from holistic.events.types import EventType
from routines.common.choices import Meal, Origin
from routines.models import Plan, PlanItem, TimeBlock
from routines.plans.busy_time import surroundings
from routines.plans.editing.apply_changes import Editor
from routines.plans.editing.describe_changes import summarise
from routines.plans.editing.requests import BlockChange, CheckInChange, NewTask, TaskChange
from routines.plans.model_mapping import plan_state
from routines.plans.plan_events import record_plan_event
from routines.plans.saving import lock_plan, store_plan
from routines.plans.state import PlanState
from routines.plans.task_words import is_own_meal
from routines.profiles.refit import request_refit
from routines.timing.local_time import Span


def open_editor(plan: Plan, now: datetime) -> Editor:
    """An editor for trying changes out. It stores nothing."""
    state = plan_state(plan)
    return Editor(state, plan.date, surroundings(plan.member, plan.date, state.tz, now))


@contextmanager
def editing(
    *, actor: Actor, plan: Plan, now: datetime, seen_revision: int | None = None
) -> Iterator[Editor]:
    """Several changes, checked together and stored as one revision."""
    with transaction.atomic():
        plan = lock_plan(plan, seen_revision)
        editor = open_editor(plan, now)
        before = editor.state.model_copy(deep=True)
        yield editor
        editor.check_moves()
        for task in moved_away(plan, before, editor.state):
            raise Conflict(f"“{task}” has been moved to {task.plan.date}.", code="moved_away")
        store_edits(actor=actor, plan=plan, editor=editor, summary=summarise(before, editor.state))
        tied_to_meals = plan.member.commitments.filter(anchor__in=list(Meal))
        if _meal_times(before) != _meal_times(editor.state) and tied_to_meals.exists():
            request_refit(plan.member, "a meal's time was changed")


def _meal_times(state: PlanState) -> list[Span | None]:
    return [task.span for task in state.tasks() if task.origin == Origin.MEAL or is_own_meal(task)]


def store_edits(*, actor: Actor, plan: Plan, editor: Editor, summary: str) -> Plan:
    """Call it under the plan's lock, once the editor has checked its moves."""
    return store_plan(
        member=plan.member,
        day=plan.date,
        state=editor.state,
        author=actor,
        released=editor.released,
        summary=summary,
    )


def moved_away(plan: Plan, current: PlanState, new: PlanState) -> list[PlanItem]:
    """The tasks that `new` would bring back, though they are now part of another day."""
    ids = {task.id for task in new.tasks()} - {task.id for task in current.tasks()}
    return list(PlanItem.objects.filter(pk__in=ids).exclude(plan=plan).select_related("plan"))


def add_task(
    *, actor: Actor, plan: Plan, new: NewTask, now: datetime, seen_revision: int | None = None
) -> PlanItem:
    with editing(actor=actor, plan=plan, now=now, seen_revision=seen_revision) as editor:
        task = editor.add_task(new)
    return PlanItem.objects.get(pk=task.id)


def change_task(
    *,
    actor: Actor,
    task: PlanItem,
    change: TaskChange,
    now: datetime,
    seen_revision: int | None = None,
) -> PlanItem:
    with editing(actor=actor, plan=task.plan, now=now, seen_revision=seen_revision) as editor:
        editor.change_task(task.id, change)
    return PlanItem.objects.get(pk=task.id)


def delete_task(
    *, actor: Actor, task: PlanItem, now: datetime, seen_revision: int | None = None
) -> None:
    with editing(actor=actor, plan=task.plan, now=now, seen_revision=seen_revision) as editor:
        editor.delete_task(task.id)


def check_in(
    *,
    actor: Actor,
    task: PlanItem,
    change: CheckInChange,
    now: datetime,
    seen_revision: int | None = None,
) -> PlanItem:
    with editing(actor=actor, plan=task.plan, now=now, seen_revision=seen_revision) as editor:
        editor.check_in(task.id, change)
    return PlanItem.objects.get(pk=task.id)


def change_block(
    *,
    actor: Actor,
    block: TimeBlock,
    change: BlockChange,
    now: datetime,
    seen_revision: int | None = None,
) -> TimeBlock:
    with editing(actor=actor, plan=block.plan, now=now, seen_revision=seen_revision) as editor:
        editor.change_block(block.id, change)
    return TimeBlock.objects.get(pk=block.id)


@transaction.atomic
def delete_plan(*, plan: Plan, seen_revision: int | None = None) -> None:
    """Delete the plan and its revisions."""
    plan = lock_plan(plan, seen_revision)
    record_plan_event(EventType.PLAN_DELETED, plan)
    plan.delete()
