"""A day before its new tasks go in: the blocks, the tasks that stay, and the time left free."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import pairwise
from statistics import fmean

from routines.common.choices import Zone
from routines.planning.gather_inputs import Brief
from routines.plans.state import BlockState, PlanState, TaskState
from routines.timing.day_blocks import DayBlock, DayShape
from routines.timing.fit_into_gaps import FEWEST_TASKS
from routines.timing.layouts import MIN_BLOCK_MINUTES
from routines.timing.local_time import Span, next_five_minutes
from routines.timing.task_placement import free_gaps

ASKED_TASKS = 3
MOST_TASKS = 5
# A task is asked for only where this much time is free for it.
MINUTES_FOR_A_TASK = 10
SHORTEST_BLOCK = timedelta(minutes=MIN_BLOCK_MINUTES)


@dataclass(frozen=True)
class OpenBlock:
    """A block that is to get new tasks."""

    index: int
    block: DayBlock
    kept: list[TaskState]
    free_minutes: int

    @property
    def most(self) -> int:
        return max(MOST_TASKS - len(self.kept), 0)

    @property
    def offered(self) -> int:
        return self._within_room(MOST_TASKS)

    @property
    def asked(self) -> int:
        return self._within_room(ASKED_TASKS)

    @property
    def fewest(self) -> int:
        return self._within_room(FEWEST_TASKS)

    def _within_room(self, tasks: int) -> int:
        return max(min(tasks - len(self.kept), self.free_minutes // MINUTES_FOR_A_TASK), 0)


@dataclass(frozen=True)
class Frame:
    """`blocks` hold only the tasks that stay. `shape` describes those of them that have times."""

    blocks: list[BlockState]
    shape: DayShape
    openings: list[OpenBlock]
    taken: list[Span]


def frame_day(brief: Brief, current: PlanState | None, now: datetime) -> Frame:
    only = brief.job.replan.time_block_id
    old = [block.model_copy(deep=True) for block in current.blocks] if current else []
    for block in old:
        if only in (None, block.id):
            block.tasks = [task for task in block.tasks if task.stays(now)]
    blocks = old if _keeps_its_blocks(brief, old) else _new_blocks(brief.shape, old)
    timed = {n: _timing(brief, b, b.span) for n, b in enumerate(blocks) if b.span}
    shape = replace(brief.shape, blocks=tuple(timed.values())) if timed else brief.shape
    taken = [event.span for event in brief.events]
    taken += [task.span for block in blocks for task in block.tasks if task.span]
    if current and now > shape.span.start:
        taken.append(Span(shape.span.start, next_five_minutes(now)))
    openings = [
        OpenBlock(n, block, blocks[n].tasks, sum(b - a for a, b in free_gaps(block.span, taken)))
        for n, block in timed.items()
        if only in (None, blocks[n].id) and (current is None or block.span.end > now)
    ]
    return Frame(blocks, shape, openings, taken)


def _keeps_its_blocks(brief: Brief, old: list[BlockState]) -> bool:
    if brief.job.replan.scope != "day":
        return True
    # Block times that a person set hold until the day is given another layout or zone.
    same_zone = brief.current is not None and brief.current.tz == brief.tz
    pinned = any(block.has_pinned_times for block in old) and all(block.span for block in old)
    return pinned and same_zone and len(old) == len(brief.shape.blocks)


def _new_blocks(shape: DayShape, old: list[BlockState]) -> list[BlockState]:
    spans = [task.span for block in old for task in block.tasks if task.span]
    edges = _edges_around([shape.span.start, *(b.span.end for b in shape.blocks)], spans)
    alike = len(old) == len(shape.blocks)
    blocks = []
    for n, (new, (start, end)) in enumerate(zip(shape.blocks, pairwise(edges), strict=True)):
        block = BlockState(name=new.name, zone_type=new.zone)
        if alike and (
            old[n].has_pinned_text or (old[n].name, old[n].zone_type) == (new.name, new.zone)
        ):
            block = old[n].model_copy(update={"tasks": [], "has_pinned_times": False})
        block.starts_at, block.ends_at = start, end
        blocks.append(block)
    for n, earlier in enumerate(old):
        for task in earlier.tasks:
            index = n * len(blocks) // len(old)
            if task.starts_at:
                index = sum(edge <= task.starts_at for edge in edges[1:-1])
            blocks[index].tasks.append(task)
    return blocks


def _edges_around(wanted: list[datetime], tasks: list[Span]) -> list[datetime]:
    """Shift block edges as little as it takes for each task to lie inside one block."""
    edges = [min([wanted[0], *(task.start for task in tasks)])]
    for edge in [*wanted[1:-1], max([wanted[-1], *(task.end for task in tasks)])]:
        earliest = edges[-1] + SHORTEST_BLOCK
        aim = max(edge, earliest)
        options = [aim, *(at for task in tasks for at in (task.start, task.end) if at >= earliest)]
        clear = [at for at in options if not any(task.start < at < task.end for task in tasks)]
        edges.append(min((abs(at - aim), at) for at in clear)[1])
    return edges


def _timing(brief: Brief, block: BlockState, span: Span) -> DayBlock:
    levels = [point.level for point in brief.shape.curve if span.start <= point.at < span.end]
    zone = Zone(block.zone_type or Zone.MAINTENANCE)
    return DayBlock(block.name, zone, span, round(fmean(levels)) if levels else None)
