"""A checked-in task is a record of what a member did, so a new plan is fitted around it."""

from collections.abc import Callable, Collection
from uuid import UUID

from routines.plans.making_room import meet, widen_block
from routines.plans.state import BlockState, CheckIn, PlanState, TaskState
from routines.timing.free_time import free_spans
from routines.timing.local_time import Span

# Called only if a task has to move.
BusySpans = Callable[[], list[Span]]


def keep_check_ins(
    old: PlanState, new: PlanState, *, released: Collection[UUID], busy: BusySpans
) -> None:
    """Give `new` each checked-in task of `old` as it stands, apart from the `released` ones."""
    records = {task.id: task for task in old.tasks() if task.check_in and task.id not in released}
    missing = []
    for record in records.values():
        kept = record.model_copy()
        if other := new.task(record.id) or _twin(record, old, new):
            kept.check_in = _filled(record.check_in, other.check_in)
            tasks = new.block_of(other.id).tasks
            if (other.starts_at, other.ends_at) == (record.starts_at, record.ends_at):
                tasks[tasks.index(other)] = kept
                continue
            tasks.remove(other)
        missing.append(kept)
    for record in missing:
        _insert(new, record, old.block_of(record.id))
    for task in list(new.tasks()) if missing else ():
        blocking = next((record for record in missing if meet(task, record)), None)
        if (
            blocking
            and task.id not in records
            and not (task.is_medication or blocking.is_medication)
        ):
            _step_aside(new, task, busy)
            where = f"is now at {task.span.label(new.tz)}" if task.span else "has no set time"
            new.warnings.append(f"“{task.title}” {where}, since “{blocking.title}” is checked in.")


def put_back(state: PlanState, task: TaskState, was_in: BlockState, busy: BusySpans) -> None:
    """Return a removed task to its time. A task in its way moves, unless it is checked in."""
    _insert(state, task, was_in)
    others = [other for other in state.tasks() if meet(other, task)]
    is_blocked = any(other.check_in or other.is_medication for other in others)
    for each in [task] if is_blocked else others:
        if not each.is_medication:
            _step_aside(state, each, busy)


def _filled(now: CheckIn | None, then: CheckIn | None) -> CheckIn | None:
    """The current check-in wins. An earlier one only supplies the fields cleared since."""
    if now is None or then is None:
        return now or then
    fields = ["rating", "notes", *(() if now.status else ("status", "done_at"))]
    return now.model_copy(update={n: getattr(now, n) or getattr(then, n) for n in fields})


def _twin(record: TaskState, old: PlanState, new: PlanState) -> TaskState | None:
    """The same task at the same time under another id, as when a file is imported again."""
    twins = (
        task
        for task in new.tasks()
        if task.title.casefold() == record.title.casefold()
        and (task.starts_at == record.starts_at or meet(task, record))
        and not task.check_in
        and not old.task(task.id)
    )
    return next(twins, None)


def _insert(state: PlanState, task: TaskState, was_in: BlockState) -> None:
    if not state.blocks:
        state.blocks.append(was_in.model_copy(update={"tasks": []}))
    home = widen_block(state, task.span) if task.span else None
    home = home or max(state.blocks, key=lambda b: (b.id == was_in.id, b.name == was_in.name))
    home.tasks.append(task)
    home.sort_tasks()


def _step_aside(state: PlanState, task: TaskState, busy: BusySpans) -> None:
    """Move a task to the nearest free time in its block, or leave it with no time."""
    block, span = state.block_of(task.id), task.span
    task.starts_at = task.ends_at = None
    if block.span is None or span is None:
        return
    length = span.end - span.start
    taken = [other.span for other in state.tasks() if other.span] + busy()
    taken += [each.span for each in (*state.sleep, *state.commutes)]
    starts = [
        min(max(span.start, gap.start), gap.end - length)
        for gap in free_spans(block.span, taken)
        if gap.end - gap.start >= length
    ]
    if starts:
        task.starts_at = min(starts, key=lambda start: abs(start - span.start))
        task.ends_at = task.starts_at + length
        block.sort_tasks()
