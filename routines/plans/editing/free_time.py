"""Choosing a time for a task that a person gave none."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta

from holistic.errors import Invalid
from routines.common.choices import Origin
from routines.plans.making_room import Surroundings, gaps_in, gives_way, nearest_free
from routines.plans.state import BlockState, PlanState, TaskState
from routines.timing.local_time import MINUTE, Span, next_five_minutes


def free_time_in(
    state: PlanState, task: TaskState, block: BlockState, length: timedelta, around: Surroundings
) -> Span:
    if span := _first_free_time(state, task, [block], length, around):
        return span
    raise Invalid({"time_block_id": f"{block.name} has no free {length // MINUTE} minutes."})


def next_free_time(
    state: PlanState,
    task: TaskState,
    length: timedelta,
    around: Surroundings,
    soonest: datetime | None,
) -> Span:
    if span := _first_free_time(state, task, state.blocks, length, around, soonest):
        return span
    raise Invalid({"start_time": "The rest of that day has no free time long enough."})


def _first_free_time(
    state: PlanState,
    task: TaskState,
    blocks: Sequence[BlockState],
    length: timedelta,
    around: Surroundings,
    soonest: datetime | None = None,
) -> Span | None:
    """The first time that is free, or else the first that only suggestions have."""
    others = [other for other in state.tasks() if other is not task]
    firm = [t for t in others if not (t.origin == Origin.SUGGESTION and gives_way(t, task))]
    taken = around.taken(state, task)
    for avoided in (others, firm):
        for gap in gaps_in(blocks, taken + [other.span for other in avoided if other.span]):
            start = max(gap.start, soonest or gap.start)
            if start + length <= gap.end:
                return Span(start, start + length)
    return None


def take_nearest_time(state: PlanState, task: TaskState, day: date, around: Surroundings) -> None:
    """Leave a task at its time or move it to the nearest free one, which is not in the past."""
    soonest, last = next_five_minutes(around.now), state.blocks[-1].ends_at
    if task.span and last and task.span.start < soonest < last:
        task.starts_at, task.ends_at = soonest, soonest + (task.span.end - task.span.start)
    span = nearest_free(state, task, around)
    if span is None:
        raise Invalid({"date": f"{day} has no free time long enough for “{task.title}”."})
    task.starts_at, task.ends_at = span.start, span.end
