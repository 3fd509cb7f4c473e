"""The one place where a plan's rows are written: all of them or none, always with a revision."""

from collections.abc import Collection, Sequence
from datetime import date
from functools import cache
from operator import attrgetter
from typing import Any, TypeVar
from uuid import UUID, uuid5

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from holistic.accounts.actors import Actor
from holistic.accounts.caseloads import refuse_if_paused
from holistic.accounts.members import lock_member
from holistic.accounts.models import Member
from holistic.alerts.models import Kind
from holistic.alerts.raising import clear_alerts
from holistic.errors import NotFound, StaleRevision
from routines.common.choices import CheckInStatus, Source
from routines.constraints.member_limits import MemberLimits
from routines.constraints.queries import limits_for
from routines.models import Plan, PlanItem, TimeBlock
from routines.plans.busy_time import busy_around
from routines.plans.constraint_flags import alert_on_flags, flag_tasks
from routines.plans.fact_quotes import cite_facts
from routines.plans.keep_check_ins import keep_check_ins
from routines.plans.model_mapping import PLAN_FIELDS, block_row, plan_state, task_row
from routines.plans.plan_events import record_changes
from routines.plans.snapshots import contents_for
from routines.plans.state import PlanState
from routines.profiles.archetypes import archetype_for
from routines.profiles.refit import request_refit

PLAN_IDS = UUID("6f1d3b0e-5a52-4c0b-9d67-0e2c8f4a7b19")

Row = TypeVar("Row", TimeBlock, PlanItem)


def plan_id(member: Member, day: date) -> UUID:
    """A day's id is known before it is planned, so a job can name it while still queued."""
    return uuid5(PLAN_IDS, f"{member.pk}/{member.created_at.timestamp()}/{day}")


def lock_day(member: Member, day: date) -> Plan | None:
    """Hold the member's plans until the transaction ends, and return this day's if it exists."""
    # The member's row stands in for a plan that does not exist yet.
    lock_member(member)
    return Plan.objects.filter(member=member, date=day).select_related("member").first()


def lock_plan(plan: Plan, seen_revision: int | None = None) -> Plan:
    """A fresh, locked copy. Refuses if it has changed since the caller saw `seen_revision`."""
    fresh = lock_day(plan.member, plan.date)
    if fresh is None:
        raise NotFound("This plan no longer exists.")
    if seen_revision is not None and seen_revision != fresh.revision:
        raise StaleRevision(
            f"The plan has changed since you loaded it: it is now at revision {fresh.revision}.",
            revision=fresh.revision,
        )
    return fresh


@transaction.atomic
def store_plan(
    *,
    member: Member,
    day: date,
    state: PlanState,
    author: Actor,
    summary: str,
    released: Collection[UUID] = (),
    undo_to: int | None = None,
    limits: MemberLimits | None = None,
) -> Plan:
    """Make `state` the member's plan for `day`. A state that changes nothing adds no revision.

    Checked-in tasks and their check-ins stay, whatever the state has. Only the `released` ones,
    which the author named in order to change or delete them, are as the state says.

    Its tasks are flagged here. A caller that read the `limits` under the lock may pass them.
    """
    if state.archetype is None:
        state = state.model_copy(update={"archetype": archetype_for(member).name})
    plan = lock_day(member, day)
    if plan is None:
        refuse_if_paused(member)
    old = plan_state(plan) if plan else None
    plan = plan or Plan(id=plan_id(member, day), member=member, date=day)
    if old:
        busy = cache(lambda: [event.span for event in busy_around(member, day, state.tz)])
        keep_check_ins(old, state, released=released, busy=busy)
    state.removed = [each for each in state.removed if not state.task(each.id)]
    state = cite_facts(state, member.pk, plan.id)
    flag_tasks(state, limits or limits_for(member))
    # An undo with nothing left to do is noted too, or the next would try the same change.
    if old and _same(old, state) and undo_to is None:
        return plan
    _write_rows(plan, old, state)
    if old and _missed(old) != _missed(state):
        request_refit(member, "a commitment's check-in changed")
    plan.revisions.create(
        number=plan.revision,
        author=str(author),
        author_identity=author.identity,
        summary=summary,
        undo_to=plan.revision - 1 if undo_to is None else undo_to,
        **contents_for(plan.id, plan.revision, state),
    )
    record_changes(plan, old, state)
    if _check_in_times(state) - _check_in_times(old):
        clear_alerts(member.alerts.filter(kind=Kind.DROP_OFF))
    if any(task.flags for task in [*state.tasks(), *(old.tasks() if old else ())]):
        alert_on_flags(member, timezone.now())
    return plan


def _check_in_times(state: PlanState | None) -> set[object]:
    return {task.check_in.at for task in state.tasks() if task.check_in} if state else set()


def _missed(state: PlanState) -> set[UUID]:
    """The skipped commitments, which other days of the week may make up for."""
    return {t.id for t in state.tasks() if t.commitment_id and t.status == CheckInStatus.SKIPPED}


def _same(old: PlanState, new: PlanState) -> bool:
    # A file imported twice differs only in the ids made up for it.
    ids: Any = {"blocks": {"__all__": {"id": True, "tasks": {"__all__": {"id"}}}}}
    ignored = ids if new.source == Source.IMPORT else None
    same_flags = [task.flags for task in old.tasks()] == [task.flags for task in new.tasks()]
    return same_flags and old.model_dump(exclude=ignored) == new.model_dump(exclude=ignored)


def _write_rows(plan: Plan, old: PlanState | None, state: PlanState) -> None:
    """Write only the rows that differ from the old state."""
    old_blocks, old_tasks = _rows(plan, old) if old else ([], [])
    values = state.model_dump(mode="json", include=set(PLAN_FIELDS))
    values["parent_routine_id"] = state.parent_routine_id
    changed = [name for name, value in values.items() if value != getattr(plan, name)]
    for name in changed:
        setattr(plan, name, values[name])
    plan.revision += 1
    plan.save(update_fields=[*changed, "revision", "updated_at"] if old else None)
    blocks, tasks = _rows(plan, state)
    gone_blocks = _write_changed(TimeBlock, "block_order", old_blocks, blocks)
    gone_tasks = _write_changed(PlanItem, "task_order_in_block", old_tasks, tasks)
    plan.tasks.filter(pk__in=gone_tasks).delete()
    plan.blocks.filter(pk__in=gone_blocks).delete()


def _rows(plan: Plan, state: PlanState) -> tuple[list[TimeBlock], list[PlanItem]]:
    blocks = [block_row(plan, state, block, n) for n, block in enumerate(state.blocks, 1)]
    tasks = [
        task_row(plan, state, block, task, n)
        for block in state.blocks
        for n, task in enumerate(block.tasks, 1)
    ]
    return blocks, tasks


def _write_changed(
    table: type[Row], position: str, old: Sequence[Row], new: Sequence[Row]
) -> set[UUID]:
    """Write the new and changed rows, and return the ids of the old ones that must go."""
    fields = [f for f in table._meta.fields if f.name not in {"id", "created_at"}]
    values = attrgetter(*(field.attname for field in fields))
    stored = {row.id: values(row) for row in old}
    changed = [row for row in new if stored.get(row.id) != values(row)]
    gone = stored.keys() - {row.id for row in new}
    # Positions are unique and SQLite cannot defer that check, so the old ones step aside first.
    leaving = gone | {row.id for row in changed if row.id in stored}
    table.objects.filter(pk__in=leaving).update(**{position: -F(position)})
    table.objects.bulk_create(
        changed, update_conflicts=True, unique_fields=["id"], update_fields=[f.name for f in fields]
    )
    return gone
