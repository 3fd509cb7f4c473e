"""The rules for editing a plan, applied to its state."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from typing import Any
from uuid import UUID, uuid4
from zoneinfo import ZoneInfo

from holistic.errors import Invalid, NotFound
from routines.common.choices import DONE, CheckInStatus, Origin
from routines.plans.editing.free_time import free_time_in, next_free_time, take_nearest_time
from routines.plans.editing.moves import Moves, change_blocks
from routines.plans.editing.requests import BlockChange, CheckInChange, NewTask, TaskChange
from routines.plans.editing.times import new_times
from routines.plans.keep_check_ins import put_back
from routines.plans.making_room import Surroundings, is_untouched, nearest_free
from routines.plans.state import BlockState, CheckIn, PlanState, TaskState
from routines.plans.task_words import names_medication
from routines.timing.local_time import Span, instant_near, span_of, wall, zoned

MAX_TASKS = 200
TASK_GONE = "This task is no longer in the plan."
USUAL_LENGTH = timedelta(minutes=15)
# A plan imported without block times is taken to run from here to the same time next day.
UNTIMED_DAY_STARTS = time(4)
CLOCKS_DIFFER = timedelta(minutes=5)
STAYING_UP = timedelta(hours=4)


@dataclass
class Editor:
    state: PlanState
    day: date
    around: Surroundings
    released: set[UUID] = field(default_factory=set)
    """The tasks that the author named, which may change even if they are checked in."""
    _moves: Moves = field(default_factory=Moves)

    def add_task(
        self,
        new: NewTask,
        *,
        details: Mapping[str, Any] | None = None,
        task_id: UUID | None = None,
        soonest: datetime | None = None,
    ) -> TaskState:
        """`details` are what the catalogue knows of it, such as its `activity` and `effort`.

        With `soonest`, it needs neither a start nor a block, and takes the first free time after.
        """
        self._need_room()
        if not (new.time_block_id or new.start_time or new.starts_at or soonest):
            raise Invalid({"start_time": "Give a start time, or a time_block_id."})
        task = TaskState(
            **{name: value for name, value in (details or {}).items() if value is not None},
            id=task_id or uuid4(),
            title=new.title,
            origin=Origin.ADDED.value,
            is_medication=names_medication(new.title),
            is_pinned=True,
        )
        block = self._chosen(new.time_block_id) if new.time_block_id else self.state.blocks[0]
        block.tasks.append(task)
        self.change_task(task.id, new)
        if task.starts_at is None:
            length = timedelta(minutes=new.minutes or 0) or USUAL_LENGTH
            if new.time_block_id:
                self._take_free_time(task, block, length)
            else:
                self._place(task, next_free_time(self.state, task, length, self.around, soonest))
        return task

    def take_in(self, task: TaskState, change: TaskChange, was_in: ZoneInfo) -> None:
        """Add a task of another day. Unless told where, it keeps its time if that is free."""
        self._need_room()
        task.is_pinned = True
        length = task.span.end - task.span.start if task.span else USUAL_LENGTH
        if task.starts_at:
            task.starts_at = instant_near(self._near, wall(task.starts_at, was_in), self.state.tz)
            task.ends_at = task.starts_at + length
            self._moves.tasks[task.id] = None
        self.state.blocks[0].tasks.append(task)
        self.change_task(task.id, change)
        if change.start_time or change.starts_at or not task.span:
            return
        if change.time_block_id:
            length = task.span.end - task.span.start
            self._take_free_time(task, self._chosen(change.time_block_id), length)
        elif not task.is_medication and self.state.blocks[0].span:
            take_nearest_time(self.state, task, self.day, self.around)

    def bring_back(self, task_id: UUID, earlier: PlanState) -> None:
        """Return a task that was removed, as `earlier` has it, or near to it if an event is there.

        If its commitment has been planned anew, it takes that task's place.
        """
        task = earlier.task(task_id)
        if task is None:
            raise NotFound(TASK_GONE)
        self._need_room()
        task.is_pinned = True
        for twin in self.state.tasks() if task.commitment_id else ():
            is_new = is_untouched(twin) and not earlier.task(twin.id)
            if is_new and twin.commitment_id == task.commitment_id:
                task.starts_at, task.ends_at = twin.starts_at, twin.ends_at
                self.state.block_of(twin.id).tasks.remove(twin)
                break
        busy = self.around.busy
        if any(task.span and e.span.overlaps(task.span) and not e.admits(task) for e in busy):
            span = nearest_free(self.state, task, self.around)
            task.starts_at, task.ends_at = (span.start, span.end) if span else (None, None)
        put_back(self.state, task, earlier.block_of(task_id), lambda: [e.span for e in busy])

    def change_task(self, task_id: UUID, change: TaskChange) -> None:
        block, task = self._task(task_id)
        before = task.model_copy()
        self.released.add(task_id)
        _assign(task, change.model_dump(include={"title", "description", "task_type", "priority"}))
        if task.title != before.title:
            task.activity, task.effort, task.ingredients, task.strains = "", None, None, []
        if change.is_medication not in (None, task.is_medication):
            task.is_medication = not task.is_medication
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
        self._moves.tasks.pop(task_id, None)
        self.released.add(task_id)

    def check_in(self, task_id: UUID, change: CheckInChange) -> None:
        """Record how the task went."""
        _, task = self._task(task_id)
        said = change.model_dump(exclude_unset=True)
        if "notes" in said:
            said["notes"] = change.notes or ""
        old = task.check_in or CheckIn(at=self.around.now)
        said["done_at"] = self._done_at(old, change)
        if any(getattr(old, name) != value for name, value in said.items()):
            task.check_in = CheckIn(**dict(old) | said | {"at": self.around.now}).unless_empty()
            self.released.add(task_id)

    def _done_at(self, old: CheckIn, change: CheckInChange) -> datetime | None:
        now, given = self.around.now, change.model_fields_set
        if (change.status if "status" in given else old.status) not in DONE:
            if change.done_at:
                raise Invalid({"done_at": "Only a completed or partial task has this."})
            return None
        if "done_at" in given:
            done_at = change.done_at and zoned(change.done_at, self.state.tz).astimezone(UTC)
            if done_at and done_at > now + CLOCKS_DIFFER:
                raise Invalid({"done_at": "This is in the future."})
            return done_at
        if old.status in DONE:
            return old.done_at
        # A tick on a later day says nothing of when the task was done.
        return now if now <= self._near.end + STAYING_UP else None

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
        """Check everything that moved, make room for it, and put each task in its block."""
        self._moves.settle(self.state, self.around)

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
            change_blocks(task, block, target)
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
            self._moves.tasks[task.id] = None if target is block else target.id
            task.starts_at, task.ends_at = begins, end or stays or begins + length

    def _take_free_time(self, task: TaskState, block: BlockState, length: timedelta) -> None:
        if block.span:
            self._place(task, free_time_in(self.state, task, block, length, self.around), block.id)

    def _place(self, task: TaskState, span: Span, block_id: UUID | None = None) -> None:
        task.starts_at, task.ends_at = span.start, span.end
        self._moves.tasks[task.id] = block_id

    def _move_edges(self, block: BlockState, start: datetime | None, end: datetime | None) -> None:
        block.starts_at, block.ends_at = start or block.starts_at, end or block.ends_at
        block.has_pinned_times = True
        self._moves.blocks.add(block.id)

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
