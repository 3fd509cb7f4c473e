"""One function for each change. Each appends one revision, or refuses and changes nothing.

`seen_revision` is the revision that the person was looking at. If the plan has moved on since,
the change is refused with `StaleRevision`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial

from django.db import transaction

from holistic.accounts.actors import Actor
from routines.models import Plan, PlanItem, TimeBlock
from routines.plans.busy_time import busy_around
from routines.plans.editing.apply_changes import Editor
from routines.plans.editing.describe_changes import summarise
from routines.plans.editing.requests import BlockChange, CheckInChange, NewTask, TaskChange
from routines.plans.model_mapping import plan_state
from routines.plans.saving import lock_plan, store_plan


def open_editor(plan: Plan, now: datetime) -> Editor:
    """An editor for trying changes out. It stores nothing."""
    state = plan_state(plan)
    return Editor(state, plan.date, partial(busy_around, plan.member, plan.date, state.tz), now)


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
        store_plan(
            member=plan.member,
            day=plan.date,
            state=editor.state,
            author=actor,
            released=editor.released,
            summary=summarise(before, editor.state),
        )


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
    lock_plan(plan, seen_revision).delete()
