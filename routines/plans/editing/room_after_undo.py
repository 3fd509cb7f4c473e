"""Finding room for what an undo puts back, in a day that may have been refitted since."""

from routines.common.choices import Origin
from routines.plans.making_room import (
    Busy,
    Surroundings,
    gives_way,
    is_untouched,
    meet,
    push_aside,
    rehome,
    step_aside,
    widen_block,
)
from routines.plans.state import PlanState, TaskState
from routines.timing.layouts import MIN_BLOCK_MINUTES


def settle(state: PlanState, *, after: PlanState, current: PlanState, around: Surroundings) -> None:
    """`state` is `current` without the change that led to `after`.

    What code placed makes way. Overlaps with what people placed are left, for the caller to refuse.
    """
    was = {task.id: task.span for task in current.tasks()}
    returned = [task for task in state.tasks() if task.span and was.get(task.id) != task.span]
    stayed = [task for task in state.tasks() if task.span and was.get(task.id) == task.span]
    named = {task.id for task in after.tasks() if not is_untouched(task)}
    named |= {each.id for each in after.removed}
    newly_busy = _newly_busy(after, current, around) if returned else []
    for task in sorted(returned, key=lambda task: task.id not in named):
        if not (task.span and state.task(task.id)):
            continue
        is_named = task.id in named
        in_the_way = [other for other in stayed if meet(other, task) and state.task(other.id)]
        if is_named and not all(map(is_untouched, in_the_way)):
            continue
        if task.is_medication:
            widen_block(state, task.span, MIN_BLOCK_MINUTES)
        elif (
            any(each.span.overlaps(task.span) and not each.admits(task) for each in newly_busy)
            or any(not (is_named and gives_way(other, task)) for other in in_the_way)
            or _is_astray(state, task, current)
        ):
            step_aside(state, task, around)
            continue
        if in_the_way:
            push_aside(state, task, around)
    rehome(state)
    for task in stayed:
        if state.task(task.id) and is_untouched(task) and _is_astray(state, task, current):
            if task.is_medication and task.span:
                widen_block(state, task.span)
            else:
                step_aside(state, task, around)
    rehome(state)


def _newly_busy(after: PlanState, current: PlanState, around: Surroundings) -> list[Busy]:
    known = {each.span for each in (*after.events, *after.sleep, *after.commutes)}
    added = {each.span for each in current.events} - known
    events = [event for event in around.busy if event.span in added] if added else []
    periods = (*current.sleep, *current.commutes)
    return events + [Busy(each.span, "") for each in periods if each.span not in known]


def _is_astray(state: PlanState, task: TaskState, current: PlanState) -> bool:
    """Whether it has come to lie outside the blocks. An imported task may have done so before."""
    old = current.task(task.id)
    return (
        not _fits(state, task) and task.origin != Origin.IMPORT and (not old or _fits(current, old))
    )


def _fits(state: PlanState, task: TaskState) -> bool:
    return any(not (b.span and task.span) or b.span.contains(task.span) for b in state.blocks)
