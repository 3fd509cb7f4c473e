"""Plans as the API, jobs and tools hand them out. These types are also the OpenAPI schema."""

import datetime as dt
from collections.abc import Iterable, Sequence
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from pydantic import BaseModel, Field

from routines.common.choices import CheckInStatus, Effort, Origin
from routines.models import Plan, PlanItem, TimeBlock
from routines.plans.fact_quotes import Quotes, spelled_out
from routines.plans.model_mapping import block_state, plan_state, task_state
from routines.plans.state import BlockState, Flag, Influence, Period, PlanState, TaskState, Timed
from routines.timing.local_time import clock_text


class CheckInDocument(BaseModel):
    status: CheckInStatus
    rating: int | None
    notes: str
    at: str = Field(description="When the check-in was last changed.")
    done_at: str | None = Field(description="When the task was done, if that is known.")


class KeptCheckIn(BaseModel):
    """The rating and notes of a task that has no status, such as one that was unticked."""

    rating: int | None
    notes: str


class TaskDocument(BaseModel):
    id: UUID
    analysis_id: UUID
    time_block_id: UUID
    title: str
    description: str
    task_type: str
    priority: str
    start_time: str | None
    end_time: str | None
    starts_at: str | None
    ends_at: str | None
    minutes: int | None
    is_completed: bool
    is_pinned: bool
    activity: str
    origin: Origin
    commitment_id: UUID | None
    is_medication: bool
    effort: Effort | None
    ingredients: list[str] | None
    check_in: CheckInDocument | None
    kept_check_in: KeptCheckIn | None
    flags: list[Flag]


class BlockDocument(BaseModel):
    id: UUID
    analysis_id: UUID
    block_order: int
    block_name: str
    zone_type: str
    purpose: str
    why_it_matters: str
    connection_to_insights: str
    health_data_integration: str
    start_time: str | None
    end_time: str | None
    starts_at: str | None
    ends_at: str | None
    tasks: list[TaskDocument]


class TaskDetail(TaskDocument):
    user_id: str
    date: dt.date


class BlockDetail(BlockDocument):
    user_id: str
    date: dt.date


class EnergyDocument(BaseModel):
    time: str
    at: str
    energy_level: int


class PeriodDocument(BaseModel):
    starts_at: str
    ends_at: str


class SleepDocument(PeriodDocument):
    is_nap: bool


class PlannedEventDocument(PeriodDocument):
    id: str
    summary: str
    kind: str
    is_all_day: bool
    is_busy: bool


class PlanDocument(BaseModel):
    analysis_id: UUID
    user_id: str
    date: dt.date
    timezone: str
    archetype: str
    readiness_mode: str
    readiness_source: str
    readiness_reason: str
    source: str
    revision: int
    warnings: list[str]
    day_warnings: list[str] = Field(
        description="The warnings to show a member: about sleep, meals, doses and clashes."
    )
    time_blocks: list[BlockDocument]
    sleep: list[SleepDocument]
    events: list[PlannedEventDocument]
    commutes: list[PeriodDocument]
    timing_source: str
    energy_source: str | None
    energy_curve: list[EnergyDocument]
    influences: list[Influence]
    preferences: dict[str, Any]
    behavior_analysis: dict[str, Any]
    parent_routine_id: UUID | None


def serialize_plan(plan: Plan) -> dict[str, Any]:
    return serialize_plans([plan])[0]


def serialize_plans(plans: Iterable[Plan]) -> list[dict[str, Any]]:
    return serialize_states([(plan, plan_state(plan), plan.revision) for plan in plans])


def serialize_state(plan: Plan, state: PlanState, revision: int) -> dict[str, Any]:
    """`plan` as it stands in `state`, which may be an earlier revision's."""
    return serialize_states([(plan, state, revision)])[0]


def serialize_states(states: Sequence[tuple[Plan, PlanState, int]]) -> list[dict[str, Any]]:
    """The facts that the plans quote are read together, in one query."""
    quoted = spelled_out((plan.member_id for plan, _, _ in states), [s for _, s, _ in states])
    return [
        _document(plan, state, revision)
        for (plan, _, revision), state in zip(states, quoted, strict=True)
    ]


def _document(plan: Plan, state: PlanState, revision: int) -> dict[str, Any]:
    tz = state.tz
    rewritten = {
        "blocks",
        "energy_curve",
        "energy_source",
        "warnings",
        "sleep",
        "events",
        "commutes",
    }
    return PlanDocument(
        **state.model_dump(exclude=rewritten),
        sleep=[SleepDocument(**_local(each, tz)) for each in state.sleep],
        events=[PlannedEventDocument(**_local(each, tz)) for each in state.events],
        commutes=[PeriodDocument(**_local(each, tz)) for each in state.commutes],
        warnings=[
            *state.all_warnings,
            *(flag.message for t in state.tasks() for flag in t.flags),
        ],
        # Those about limits ask staff to review a constraint.
        day_warnings=[each.message for each in state.fit_warnings if each.kind != "limits"],
        analysis_id=plan.id,
        user_id=plan.member.user_id,
        date=plan.date,
        revision=revision,
        time_blocks=[
            block_document(block, plan.id, order, tz) for order, block in enumerate(state.blocks, 1)
        ],
        energy_source=state.energy_source or None,
        energy_curve=[
            EnergyDocument(time=clock_text(p.at, tz), at=_iso(p.at, tz), energy_level=p.level)
            for p in state.energy_curve
        ],
    ).model_dump(mode="json")


def task_detail(task: PlanItem) -> dict[str, Any]:
    """A task read apart from its plan."""
    plan = task.plan
    document = task_document(task_state(task), plan.id, task.block_id, ZoneInfo(plan.timezone))
    detail = TaskDetail(**dict(document), user_id=plan.member.user_id, date=plan.date)
    return detail.model_dump(mode="json")


def block_details(blocks: Sequence[TimeBlock]) -> list[dict[str, Any]]:
    """Blocks read apart from their plans."""
    insights = [{"connection_to_insights": block.connection_to_insights} for block in blocks]
    quotes = Quotes((block.plan.member_id for block in blocks), insights)
    return [
        _block_detail(block) | quotes.spell_out(each)
        for block, each in zip(blocks, insights, strict=True)
    ]


def _block_detail(block: TimeBlock) -> dict[str, Any]:
    plan, state = block.plan, block_state(block)
    state.tasks = [task_state(task) for task in block.tasks.all()]
    document = block_document(state, plan.id, block.block_order, ZoneInfo(plan.timezone))
    detail = BlockDetail(**dict(document), user_id=plan.member.user_id, date=plan.date)
    return detail.model_dump(mode="json")


def block_document(block: BlockState, plan_id: UUID, order: int, tz: ZoneInfo) -> BlockDocument:
    return BlockDocument(
        **block.model_dump(exclude={"tasks"}) | _times(block, tz),
        analysis_id=plan_id,
        block_order=order,
        block_name=block.name,
        tasks=[task_document(task, plan_id, block.id, tz) for task in block.tasks],
    )


def task_document(task: TaskState, plan_id: UUID, block_id: UUID, tz: ZoneInfo) -> TaskDocument:
    check_in, kept = None, None
    if (report := task.check_in) and report.status:
        times = {"at": _iso(report.at, tz), "done_at": report.done_at and _iso(report.done_at, tz)}
        check_in = CheckInDocument(**report.model_dump() | times)
    elif report:
        kept = KeptCheckIn(rating=report.rating, notes=report.notes)
    return TaskDocument(
        **task.model_dump(exclude={"check_in"}) | _times(task, tz),
        analysis_id=plan_id,
        time_block_id=block_id,
        minutes=task.span.minutes if task.span else None,
        is_completed=task.status == CheckInStatus.COMPLETED,
        check_in=check_in,
        kept_check_in=kept,
        flags=task.flags,
    )


def _times(part: Timed, tz: ZoneInfo) -> dict[str, Any]:
    return {
        "start_time": part.starts_at and clock_text(part.starts_at, tz),
        "end_time": part.ends_at and clock_text(part.ends_at, tz),
        "starts_at": part.starts_at and _iso(part.starts_at, tz),
        "ends_at": part.ends_at and _iso(part.ends_at, tz),
    }


def _local(period: Period, tz: ZoneInfo) -> dict[str, Any]:
    times = {"starts_at": _iso(period.starts_at, tz), "ends_at": _iso(period.ends_at, tz)}
    return dict(period) | times


def _iso(at: dt.datetime, tz: ZoneInfo) -> str:
    return at.astimezone(tz).isoformat(timespec="seconds")
