"""Where a task or a block may lie. A refusal's `subject` is the id of the one at fault."""

from datetime import timedelta
from typing import NamedTuple

from holistic.errors import Invalid
from routines.common.limits import MIN_TASK_MINUTES
from routines.plans.state import BlockState, PlanState, TaskState, Timed
from routines.timing.layouts import MIN_BLOCK_MINUTES
from routines.timing.local_time import Span

LONGEST_DAY = timedelta(hours=25)


class Busy(NamedTuple):
    span: Span
    summary: str


def home_of(
    state: PlanState,
    task: TaskState,
    current: BlockState,
    wanted: BlockState | None,
    busy: list[Busy],
) -> BlockState:
    """The block that holds a task at its new time, if that time is free."""
    span = _span(task, f"“{task.title}”", MIN_TASK_MINUTES)
    it = f"“{task.title}” ({span.label(state.tz)})"
    others = [Busy(t.span, f"“{t.title}”") for t in state.tasks() if t is not task and t.span]
    events = [Busy(event.span, f"the calendar event “{event.summary}”") for event in busy]
    for other in others + events:
        if other.span.overlaps(span):
            field = "start_time" if other.span.start <= span.start else "end_time"
            message = f"{it} would overlap {other.summary} ({other.span.label(state.tz)})."
            raise _refusal(task, field, message, code="overlap")
    candidates = [wanted] if wanted else [current, *state.blocks]
    for block in candidates:
        if block.span and block.span.contains(span):
            return block
    if candidates[0].span is None:
        _check_day_length(state, task)
        return candidates[0]
    for block in candidates:
        if block.span and block.span.start <= span.start < block.span.end:
            message = f"{it} would run past the end of {block.name} ({block.span.label(state.tz)})."
            raise _refusal(task, "end_time", message)
    where = wanted.name if wanted else "every block of the day"
    raise _refusal(task, "start_time", f"{it} would start outside {where}.")


def check_block(state: PlanState, block: BlockState) -> None:
    span = _span(block, block.name, MIN_BLOCK_MINUTES)
    _check_day_length(state, block)
    index = state.blocks.index(block)
    for before in state.blocks[:index]:
        if before.ends_at and before.ends_at > span.start:
            raise _refusal(block, "start_time", f"{block.name} must start after {before.name}.")
    for after in state.blocks[index + 1 :]:
        if after.starts_at and after.starts_at < span.end:
            raise _refusal(block, "end_time", f"{block.name} must end before {after.name}.")


def _span(part: Timed, name: str, least: int) -> Span:
    if part.starts_at is None or part.ends_at is None:
        raise _refusal(part, "end_time", f"{name} needs both a start and an end.")
    if part.ends_at <= part.starts_at:
        raise _refusal(part, "end_time", f"{name} must end after it starts.")
    if part.ends_at - part.starts_at < timedelta(minutes=least):
        raise _refusal(part, "end_time", f"{name} must last at least {least} minutes.")
    return Span(part.starts_at, part.ends_at)


def _check_day_length(state: PlanState, part: Timed) -> None:
    if state.span and state.span.end - state.span.start > LONGEST_DAY:
        raise _refusal(part, "start_time", "That time is not within this plan's day.")


def _refusal(part: Timed, field: str, message: str, code: str | None = None) -> Invalid:
    return Invalid({field: message}, code=code, subject=str(part.id))
