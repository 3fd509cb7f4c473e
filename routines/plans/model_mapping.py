"""Converts plan states to table rows and back, and derives the columns that repeat others."""

from routines.common.choices import CheckInStatus
from routines.models import Plan, PlanItem, TimeBlock
from routines.plans.state import BlockState, CheckIn, PlanState, TaskState
from routines.timing.local_time import clock_text, wall

PLAN_FIELDS = [name for name in PlanState.model_fields if name != "blocks"]
BLOCK_FIELDS = [name for name in BlockState.model_fields if name != "tasks"]
# The fields of a task whose columns have the same names.
TASK_FIELDS = [
    *("id", "task_type", "starts_at", "ends_at", "activity", "is_pinned", "origin", "role"),
    *("commitment_id", "is_medication", "effort", "ingredients", "strains"),
]


def plan_state(plan: Plan) -> PlanState:
    """Costs two queries, or none with `blocks` and `tasks` prefetched."""
    blocks = {block.id: block_state(block) for block in plan.blocks.all()}
    for task in plan.tasks.all():
        # Without a lock, a regeneration may have added the block between the two reads.
        if task.block_id in blocks:
            blocks[task.block_id].tasks.append(task_state(task))
    return PlanState(
        **{name: getattr(plan, name) for name in PLAN_FIELDS}, blocks=list(blocks.values())
    )


def block_state(block: TimeBlock) -> BlockState:
    return BlockState(**{name: getattr(block, name) for name in BLOCK_FIELDS})


def task_state(task: PlanItem) -> TaskState:
    check_in = None
    if task.checked_in_at:
        check_in = CheckIn(
            status=CheckInStatus(task.check_in_status) if task.check_in_status else None,
            rating=task.check_in_rating,
            notes=task.check_in_notes,
            at=task.checked_in_at,
            done_at=task.done_at,
        )
    return TaskState(
        **{name: getattr(task, name) for name in TASK_FIELDS},
        title=task.task_title,
        description=task.task_description,
        priority=task.priority_level,
        check_in=check_in,
        flags=task.flags,
    )


def block_row(plan: Plan, state: PlanState, block: BlockState, order: int) -> TimeBlock:
    times = " - ".join(clock_text(at, state.tz) for at in (block.starts_at, block.ends_at) if at)
    heading = f"{block.name} ({times})" if times else block.name
    return TimeBlock(
        **{name: getattr(block, name) for name in BLOCK_FIELDS},
        plan=plan,
        block_title=f"{heading}: {block.purpose}" if block.purpose else heading,
        time_range=times,
        block_order=order,
        archetype=plan.archetype,
        parent_routine_id=state.parent_routine_id,
    )


def task_row(
    plan: Plan, state: PlanState, block: BlockState, task: TaskState, order: int
) -> PlanItem:
    row = PlanItem(
        **{name: getattr(task, name) for name in TASK_FIELDS},
        plan=plan,
        block_id=block.id,
        task_title=task.title,
        task_description=task.description,
        priority_level=task.priority,
        scheduled_time=wall(task.starts_at, state.tz) if task.starts_at else None,
        scheduled_end_time=wall(task.ends_at, state.tz) if task.ends_at else None,
        estimated_duration_minutes=task.span.minutes if task.span else None,
        task_order_in_block=order,
        flags=[flag.model_dump() for flag in task.flags],
        parent_routine_id=state.parent_routine_id,
    )
    if task.check_in:
        row.is_completed = task.status == CheckInStatus.COMPLETED
        row.check_in_status = task.status
        row.check_in_rating = task.check_in.rating
        row.check_in_notes = task.check_in.notes
        row.checked_in_at = task.check_in.at
        row.done_at = task.check_in.done_at
    return row
