"""One function for each change. Each appends one revision, or refuses and changes nothing.

`seen_revision` is the revision that the person was looking at. If the plan has moved on since,
the change is refused with `StaleRevision`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time, timedelta

from django.db import transaction

from holistic.accounts.actors import Actor
from routines.calendars.queries import busy_times
from routines.editing.changes import BlockChange, CheckInReport, NewTask, TaskChange
from routines.editing.differences import summarise
from routines.editing.editor import Editor
from routines.editing.rules import Busy
from routines.models import Plan, PlanItem, TimeBlock
from routines.rows import draft_of
from routines.storing import lock_plan, store_plan
from routines.timing.clock import Span, local_instant


def open_editor(plan: Plan, now: datetime) -> Editor:
    """For trying changes out. Nothing is stored."""
    draft = draft_of(plan)
    midnight = local_instant(plan.date, time(0), draft.tz)
    first, last = midnight - timedelta(hours=12), midnight + timedelta(days=2)
    events = busy_times(plan.member, first, last, draft.tz)
    return Editor(draft, plan.date, [Busy(Span(e.start, e.end), e.summary) for e in events], now)


@contextmanager
def editing(
    *, actor: Actor, plan: Plan, now: datetime, seen_revision: int | None = None
) -> Iterator[Editor]:
    """Several changes, checked together and stored as one revision."""
    with transaction.atomic():
        plan = lock_plan(plan, seen_revision)
        editor = open_editor(plan, now)
        before = editor.draft.model_copy(deep=True)
        yield editor
        editor.settle()
        store_plan(
            member=plan.member,
            day=plan.date,
            draft=editor.draft,
            author=str(actor),
            summary=summarise(before, editor.draft),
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
    report: CheckInReport,
    now: datetime,
    seen_revision: int | None = None,
) -> PlanItem:
    with editing(actor=actor, plan=task.plan, now=now, seen_revision=seen_revision) as editor:
        editor.check_in(task.id, report)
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
    """Its revisions go with it."""
    lock_plan(plan, seen_revision).delete()
