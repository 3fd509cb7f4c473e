"""Where a task or a block may lie. A refusal's `subject` is the id of the one at fault."""

from datetime import timedelta

from holistic.errors import Invalid
from routines.common.limits import MIN_TASK_MINUTES
from routines.plans.making_room import Busy, gives_way, meet, widen_block
from routines.plans.state import BlockState, PlanState, TaskState, Timed
from routines.timing.free_time import free_spans
from routines.timing.layouts import MIN_BLOCK_MINUTES
from routines.timing.local_time import Span

LONGEST_DAY = timedelta(hours=25)


def check_free(state: PlanState, task: TaskState, busy: list[Busy]) -> None:
    """Refuse a task's new time if something that does not give way has it.

    A medication may lie anywhere, and is in nothing's way.
    """
    span = _span(task, f"“{task.title}”", MIN_TASK_MINUTES)
    if task.is_medication:
        return
    others = [
        (other.span, f"“{other.title}”")
        for other in state.tasks()
        if other is not task and other.span and not (other.is_medication or gives_way(other, task))
    ]
    others += [(e.span, f"the calendar event “{e.summary}”") for e in busy if not e.admits(task)]
    others += [(each.span, "a planned nap") for each in state.sleep if each.is_nap]
    for taken, name in others:
        if taken.overlaps(span):
            raise _overlap(state, task, span, taken, name)


def check_room_was_made(state: PlanState, task: TaskState) -> None:
    """A meal is never dropped, so one with nowhere to go keeps its time."""
    for other in () if task.is_medication else state.tasks():
        if task.span and other.span and meet(other, task) and gives_way(other, task):
            raise _overlap(state, task, task.span, other.span, f"“{other.title}”")


def _overlap(state: PlanState, task: TaskState, span: Span, taken: Span, name: str) -> Invalid:
    field = "start_time" if taken.start <= span.start else "end_time"
    it = f"“{task.title}” ({span.label(state.tz)})"
    return _refusal(task, field, f"{it} would overlap {name} ({taken.label(state.tz)}).", "overlap")


def home_of(
    state: PlanState, task: TaskState, current: BlockState, wanted: BlockState | None
) -> BlockState:
    """The block that holds a task at its new time. An edge that would cut the task moves."""
    span = _span(task, f"“{task.title}”", MIN_TASK_MINUTES)
    it = f"“{task.title}” ({span.label(state.tz)})"
    candidates = [wanted] if wanted else [current, *state.blocks]
    for block in candidates:
        if block.span and block.span.contains(span):
            return block
    if candidates[0].span is None:
        _check_day_length(state, task)
        return candidates[0]
    is_in_the_day = not free_spans(span, [block.span for block in state.blocks if block.span])
    is_where_asked = not (wanted and wanted.span) or wanted.span.overlaps(span)
    if (is_in_the_day or task.is_medication) and is_where_asked:
        _check_day_length(state, task)
        if home := widen_block(state, span, MIN_BLOCK_MINUTES):
            return home
    for block in candidates:
        if block.span and block.span.start <= span.start < block.span.end:
            message = f"{it} would run past the end of {block.name} ({block.span.label(state.tz)})."
            raise _refusal(task, "end_time", message)
    where = wanted.name if wanted else "the waking hours that this day's plan covers"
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
