"""The rules for editing a plan, applied to its state.

Times are checked once all changes are in, so one form can swap two tasks.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from functools import cached_property
from typing import Any
from uuid import UUID, uuid4

from holistic.errors import Invalid, NotFound
from routines.common.choices import CheckInStatus, Origin
from routines.plans.editing.overlap_checks import Busy, check_block, home_of
from routines.plans.editing.requests import BlockChange, CheckInChange, NewTask, TaskChange
from routines.plans.editing.times import new_times
from routines.plans.keep_check_ins import put_back
from routines.plans.state import BlockState, CheckIn, PlanState, TaskState
from routines.timing.local_time import Span, span_of
from routines.timing.task_placement import free_spans

MAX_TASKS = 200
TASK_GONE = "This task is no longer in the plan."
USUAL_LENGTH = timedelta(minutes=15)
# A plan imported without block times is taken to run from here to the same time next day.
UNTIMED_DAY_STARTS = time(4)


@dataclass
class Editor:
    state: PlanState
    day: date
    read_calendar: Callable[[], list[Busy]]
    now: datetime
    released: set[UUID] = field(default_factory=set)
    """The tasks that the author named, which may change even if they are checked in."""
    _moved_tasks: dict[UUID, UUID | None] = field(default_factory=dict)
    _moved_blocks: set[UUID] = field(default_factory=set)

    @cached_property
    def busy(self) -> list[Busy]:
        """Read only when something is given a time."""
        return self.read_calendar()

    def add_task(
        self, new: NewTask, *, activity: str = "", task_id: UUID | None = None
    ) -> TaskState:
        self._need_room()
        if not (new.time_block_id or new.start_time or new.starts_at):
            raise Invalid({"start_time": "Give a start time, or a time_block_id."})
        task = TaskState(
            id=task_id or uuid4(),
            title=new.title,
            activity=activity,
            origin=Origin.ADDED.value,
            is_pinned=True,
        )
        block = self._chosen(new.time_block_id) if new.time_block_id else self.state.blocks[0]
        block.tasks.append(task)
        self.change_task(task.id, new)
        if task.starts_at is None:
            self._take_free_time(task, block, timedelta(minutes=new.minutes or 0) or USUAL_LENGTH)
        return task

    def bring_back(self, task_id: UUID, earlier: PlanState) -> None:
        """Return a task that was removed, as `earlier` has it."""
        task = earlier.task(task_id)
        if task is None:
            raise NotFound(TASK_GONE)
        self._need_room()
        task.is_pinned = True
        put_back(self.state, task, earlier.block_of(task_id), lambda: [b.span for b in self.busy])

    def change_task(self, task_id: UUID, change: TaskChange) -> None:
        block, task = self._task(task_id)
        before = task.model_copy()
        self.released.add(task_id)
        _assign(task, change.model_dump(include={"title", "description", "task_type", "priority"}))
        if task.title != before.title:
            task.activity = ""
        self._retime(task, block, change)
        if task != before or task not in block.tasks:
            task.is_pinned = True
        if change.is_pinned is not None and change.is_pinned != before.is_pinned:
            task.is_pinned = change.is_pinned
        done = task.status == CheckInStatus.COMPLETED
        if change.is_completed is not None and change.is_completed != done:
            status = CheckInStatus.COMPLETED if change.is_completed else None
            self.check_in(task_id, CheckInChange(status=status))

    def delete_task(self, task_id: UUID) -> None:
        self.state.remove_task(self._task(task_id)[1])
        self._moved_tasks.pop(task_id, None)
        self.released.add(task_id)

    def check_in(self, task_id: UUID, change: CheckInChange) -> None:
        """Record how the task went."""
        _, task = self._task(task_id)
        said = change.model_dump(exclude_unset=True)
        if "notes" in said:
            said["notes"] = change.notes or ""
        old = task.check_in or CheckIn(at=self.now)
        if any(getattr(old, name) != value for name, value in said.items()):
            task.check_in = CheckIn(**dict(old) | said | {"at": self.now}).unless_empty()
            self.released.add(task_id)

    def change_block(self, block_id: UUID, change: BlockChange) -> None:
        block = self._block(block_id)
        if block is None:
            raise NotFound("This block is no longer in the plan.")
        words = change.model_dump(include={"zone_type", "purpose", "why_it_matters"})
        if _assign(block, words | {"name": change.block_name}):
            block.has_pinned_text = True
        start, end = new_times(change, block, near=block.span or self._near, tz=self.state.tz)
        index = self.state.blocks.index(block)
        for before in self.state.blocks[:index][-1:]:
            if start and block.starts_at and before.ends_at == block.starts_at:
                self._move_edges(before, None, start)
        for after in self.state.blocks[index + 1 :][:1]:
            if end and block.ends_at and after.starts_at == block.ends_at:
                self._move_edges(after, end, None)
        if start or end:
            self._move_edges(block, start, end)

    def check_moves(self) -> None:
        """Check everything that moved, and put each task in the block that now holds it."""
        for block in self.state.blocks:
            if block.id in self._moved_blocks:
                check_block(self.state, block)
        for block in self.state.blocks:
            for task in list(block.tasks):
                if task.id in self._moved_tasks:
                    wanted = self._block(self._moved_tasks[task.id])
                    _move(task, block, home_of(self.state, task, block, wanted, self.busy))
                elif block.id in self._moved_blocks:
                    _move(task, block, self._home_after_edge_moved(task, block))
        for block in self.state.blocks:
            block.sort_tasks()

    def _need_room(self) -> None:
        if sum(1 for _ in self.state.tasks()) >= MAX_TASKS:
            raise Invalid({"title": f"A plan holds at most {MAX_TASKS} tasks."})

    def _retime(self, task: TaskState, block: BlockState, change: TaskChange) -> None:
        start, end = new_times(change, task, near=self._near, tz=self.state.tz)
        length = task.span.end - task.span.start if task.span else USUAL_LENGTH
        resized = change.minutes and not (task.span and task.span.minutes == change.minutes)
        if resized:
            length = timedelta(minutes=change.minutes or 0)
        target = self._chosen(change.time_block_id) if change.time_block_id else block
        if target is not block:
            _move(task, block, target)
            if not start and not end:
                self._take_free_time(task, target, length)
                return
        begins = start or task.starts_at
        if begins is None:
            if end:
                raise Invalid({"start_time": "Give a start time too."})
        elif start or end or resized:
            # An end that was sent unchanged is meant to stay: the task is resized, not moved.
            stays = (change.end_time or change.ends_at) and not resized and task.ends_at
            task.starts_at, task.ends_at = begins, end or stays or begins + length
            self._moved_tasks[task.id] = None if target is block else target.id

    def _take_free_time(self, task: TaskState, block: BlockState, length: timedelta) -> None:
        if block.span is None:
            return
        taken = [other.span for other in self.state.tasks() if other is not task and other.span]
        for gap in free_spans(block.span, taken + [busy.span for busy in self.busy]):
            if gap.end - gap.start >= length:
                task.starts_at, task.ends_at = gap.start, gap.start + length
                self._moved_tasks[task.id] = block.id
                return
        minutes = length // timedelta(minutes=1)
        raise Invalid({"time_block_id": f"{block.name} has no free {minutes} minutes."})

    def _move_edges(self, block: BlockState, start: datetime | None, end: datetime | None) -> None:
        block.starts_at, block.ends_at = start or block.starts_at, end or block.ends_at
        block.has_pinned_times = True
        self._moved_blocks.add(block.id)

    def _home_after_edge_moved(self, task: TaskState, block: BlockState) -> BlockState:
        if task.span is None:
            return block
        for other in self.state.blocks:
            if other.span and other.span.contains(task.span):
                return other
        early = block.starts_at and task.span.start < block.starts_at
        times = task.span.label(self.state.tz)
        message = f"“{task.title}” ({times}) would not fit in a block. Move it first."
        raise Invalid({"start_time" if early else "end_time": message}, subject=str(block.id))

    @property
    def _near(self) -> Span:
        whole = span_of(self.day, UNTIMED_DAY_STARTS, UNTIMED_DAY_STARTS, self.state.tz)
        timed = all(block.span for block in self.state.blocks)
        return (self.state.span if timed else None) or whole

    def _task(self, task_id: UUID) -> tuple[BlockState, TaskState]:
        for block in self.state.blocks:
            for task in block.tasks:
                if task.id == task_id:
                    return block, task
        raise NotFound(TASK_GONE)

    def _block(self, block_id: UUID | None) -> BlockState | None:
        return next((block for block in self.state.blocks if block.id == block_id), None)

    def _chosen(self, block_id: UUID) -> BlockState:
        block = self._block(block_id)
        if block is None:
            raise Invalid({"time_block_id": "This plan has no such block."})
        return block


def _assign(part: TaskState | BlockState, values: Mapping[str, Any]) -> bool:
    """Set the values that were given, and say whether any was new."""
    new = {k: str(v) for k, v in values.items() if v is not None and v != getattr(part, k)}
    for name, value in new.items():
        setattr(part, name, value)
    return bool(new)


def _move(task: TaskState, source: BlockState, target: BlockState) -> None:
    if target is not source:
        source.tasks.remove(task)
        target.tasks.append(task)
