"""What an edit has given new times. They are checked together, so one form can swap two tasks."""

from dataclasses import dataclass, field
from uuid import UUID

from holistic.errors import Invalid
from routines.plans.editing.overlap_checks import (
    check_block,
    check_free,
    check_room_was_made,
    home_of,
)
from routines.plans.making_room import Surroundings, drop_doubled_meals, push_aside, rehome
from routines.plans.state import BlockState, PlanState, TaskState


@dataclass
class Moves:
    # For each task, the block that it was asked into, if any.
    tasks: dict[UUID, UUID | None] = field(default_factory=dict)
    blocks: set[UUID] = field(default_factory=set)

    def settle(self, state: PlanState, around: Surroundings) -> None:
        self._settle_edges(state)
        blocks = {block.id: block for block in state.blocks}
        moved = [task for task in state.tasks() if task.id in self.tasks]
        for task in moved:
            block, wanted = state.block_of(task.id), self.tasks[task.id]
            check_free(state, task, around.busy)
            home = home_of(state, task, block, blocks[wanted] if wanted else None)
            change_blocks(task, block, home)
        for task in moved:
            # One that was unpinned as it moved may itself have made way.
            if state.task(task.id):
                drop_doubled_meals(state, task)
                push_aside(state, task, around)
                check_room_was_made(state, task)
        if moved:
            rehome(state)
        for block in state.blocks:
            block.sort_tasks()

    def _settle_edges(self, state: PlanState) -> None:
        blocks = [block for block in state.blocks if block.id in self.blocks]
        for block in blocks:
            check_block(state, block)
        for block in blocks:
            for task in [task for task in block.tasks if task.id not in self.tasks]:
                change_blocks(task, block, _home_after_edge_moved(state, task, block))


def change_blocks(task: TaskState, source: BlockState, target: BlockState) -> None:
    if target is not source:
        source.tasks.remove(task)
        target.tasks.append(task)


def _home_after_edge_moved(state: PlanState, task: TaskState, block: BlockState) -> BlockState:
    if task.span is None:
        return block
    for other in state.blocks:
        if other.span and other.span.contains(task.span):
            return other
    early = block.starts_at and task.span.start < block.starts_at
    times = task.span.label(state.tz)
    message = f"“{task.title}” ({times}) would not fit in a block. Move it first."
    raise Invalid({"start_time" if early else "end_time": message}, subject=str(block.id))
