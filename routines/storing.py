"""The one place where a plan's rows are written: all of them or none, always with a revision."""

from collections.abc import Sequence
from datetime import date
from typing import Any, TypeVar
from uuid import UUID, uuid5

from django.db import transaction
from django.db.models import F

from holistic.accounts.actors import Actor
from holistic.accounts.members import lock_member
from holistic.accounts.models import Member
from holistic.errors import NotFound, StaleRevision
from routines.archetypes import archetype_for
from routines.constraints.check import Checker
from routines.constraints.flags import flag_tasks
from routines.constraints.queries import checker_for
from routines.drafts import PlanDraft
from routines.models import Plan, PlanItem, TimeBlock
from routines.rows import PLAN_FIELDS, block_row, draft_of, task_row
from routines.vocabulary import Source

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
    draft: PlanDraft,
    author: Actor | str,
    summary: str,
    undo_to: int | None = None,
    checker: Checker | None = None,
) -> Plan:
    """Make `draft` the member's plan for `day`. A draft that changes nothing adds no revision.

    Its tasks are flagged here. A caller that made a `checker` under the lock may pass it.
    """
    if draft.archetype is None:
        draft = draft.model_copy(update={"archetype": archetype_for(member).name})
    plan = lock_day(member, day)
    flag_tasks(draft, checker or checker_for(member))
    if plan and _same(draft_of(plan), draft):
        return plan
    plan = plan or Plan(id=plan_id(member, day), member=member, date=day)
    snapshot = draft.model_dump(mode="json")
    for name in PLAN_FIELDS:
        setattr(plan, name, snapshot[name])
    plan.parent_routine_id = draft.parent_routine_id
    plan.revision += 1
    plan.save()
    _write_rows(plan, draft)
    plan.revisions.create(
        number=plan.revision,
        author=str(author),
        summary=summary,
        snapshot=snapshot,
        undo_to=plan.revision - 1 if undo_to is None else undo_to,
    )
    return plan


def _same(old: PlanDraft, new: PlanDraft) -> bool:
    # A file imported twice differs only in the ids made up for it.
    ids: Any = {"blocks": {"__all__": {"id": True, "tasks": {"__all__": {"id"}}}}}
    ignored = ids if new.source == Source.IMPORT else None
    same_flags = [task.flags for task in old.tasks()] == [task.flags for task in new.tasks()]
    return same_flags and old.model_dump(exclude=ignored) == new.model_dump(exclude=ignored)


def _write_rows(plan: Plan, draft: PlanDraft) -> None:
    blocks = [block_row(plan, draft, block, n) for n, block in enumerate(draft.blocks, 1)]
    tasks = [
        task_row(plan, draft, block, task, n)
        for block in draft.blocks
        for n, task in enumerate(block.tasks, 1)
    ]
    # Positions are unique and SQLite cannot defer that check, so the old ones step aside first.
    plan.blocks.update(block_order=-F("block_order"))
    plan.tasks.update(task_order_in_block=-F("task_order_in_block"))
    _upsert(TimeBlock, blocks)
    _upsert(PlanItem, tasks)
    plan.tasks.filter(task_order_in_block__lt=0).delete()
    plan.blocks.filter(block_order__lt=0).delete()


def _upsert(table: type[Row], rows: Sequence[Row]) -> None:
    fields = [f.name for f in table._meta.fields if f.name not in {"id", "created_at"}]
    table.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["id"], update_fields=fields
    )
