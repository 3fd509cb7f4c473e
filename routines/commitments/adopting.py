"""Turning the tasks of an imported plan into commitments, so that they shape later days."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field

from holistic.accounts.members import member_transaction
from holistic.errors import Conflict, Invalid, as_invalid
from routines.commitments.checks import LONGEST_WINDOW_OVER_MIDNIGHT, repeats
from routines.commitments.editing import MAX_CURRENT, USUAL_MINUTES, add_commitments
from routines.commitments.requests import MAX_MINUTES, NewCommitment, Rule, TimesPerWeek
from routines.common.choices import Source, TaskType
from routines.common.limits import MAX_TEXT, MAX_TITLE
from routines.common.medication_words import looks_like_medication
from routines.models import Commitment, Plan, PlanItem
from routines.profiles.current_day import current_day
from routines.timing.local_time import Span, wall


class Adoption(BaseModel):
    model_config = ConfigDict(extra="forbid")

    task_ids: list[UUID] | None = Field(
        None, max_length=MAX_CURRENT, description="Default: every task but the medications."
    )
    rrule: Rule | None = Field(None, description="Their days. Default: every day.")
    times_per_week: TimesPerWeek | None = None


@dataclass(frozen=True)
class Skipped:
    task_id: UUID
    title: str
    reason: str


@dataclass(frozen=True)
class Adopted:
    commitments: list[Commitment]
    skipped: list[Skipped]


def adopt_plan(*, plan: Plan, adoption: Adoption, now: datetime) -> Adopted:
    """They begin after the plan's own day. Adopting a task again adds nothing.

    One day can't show how often a medication is taken, so it is adopted only if it is named.
    """
    if plan.source != Source.IMPORT:
        raise Conflict("Only an imported plan can be adopted.", code="not_imported")
    member, tz = plan.member, ZoneInfo(plan.timezone)
    days = adoption.model_dump(exclude={"task_ids"}) | {"start": plan.date + timedelta(1)}
    task_ids = adoption.task_ids
    with member_transaction(member):
        held = list(member.commitments.exclude(end__lt=current_day(member, now)))
        new: list[NewCommitment] = []
        skipped = []
        for task in _chosen(plan, task_ids):
            with as_invalid():
                each = NewCommitment.model_validate(_fields(task, tz) | days)
            if reason := _why_not(each, [*held, *new], is_named=task_ids is not None):
                skipped.append(Skipped(task.id, task.task_title, reason))
            else:
                new.append(each)
        return Adopted(add_commitments(member=member, new=new, now=now), skipped)


def adoptable(tasks: Iterable[PlanItem]) -> list[PlanItem]:
    own = (task for task in tasks if not task.commitment_id)
    return sorted(own, key=lambda task: (task.block.block_order, task.task_order_in_block))


def is_medication(task: PlanItem) -> bool:
    return looks_like_medication(f"{task.task_title} {task.task_description}")


def _chosen(plan: Plan, task_ids: Collection[UUID] | None) -> list[PlanItem]:
    tasks = adoptable(plan.tasks.select_related("block"))
    if task_ids is None:
        return tasks
    if unknown := set(task_ids) - {task.id for task in tasks}:
        raise Invalid({"task_ids": f"This plan has no task {min(unknown)} to adopt."})
    return [task for task in tasks if task.id in task_ids]


def _why_not(
    new: NewCommitment, held: list[Commitment | NewCommitment], *, is_named: bool
) -> str | None:
    if any(repeats(new, each) for each in held):
        return "It is already a commitment."
    if new.is_medication and (new.at is None or new.times_per_week):
        return "It looks like a medication. Add it yourself, with its time and days."
    if new.is_medication and not is_named:
        return "It looks like a medication. Check its days with the member, then choose it."
    return None


def _fields(task: PlanItem, tz: ZoneInfo) -> dict[str, Any]:
    """A task with no time of its own keeps to the hours of its block."""
    minutes = min(task.estimated_duration_minutes or 0, MAX_MINUTES) or None
    fields: dict[str, Any] = {
        "title": task.task_title[:MAX_TITLE],
        "description": task.task_description[:MAX_TEXT],
        "task_type": task.task_type if task.task_type in list(TaskType) else None,
        "minutes": minutes,
        "is_medication": is_medication(task),
    }
    if task.starts_at:
        return fields | {"at": wall(task.starts_at, tz)}
    first, last = task.block.starts_at, task.block.ends_at
    room = Span(first, last).minutes if first and last else 0
    if first and last and (minutes or USUAL_MINUTES) <= room < LONGEST_WINDOW_OVER_MIDNIGHT:
        return fields | {"earliest": wall(first, tz), "latest": wall(last, tz)}
    return fields
