"""Making room in a day for a task that a person has put there. Nothing here changes a length."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from routines.common.choices import EventKind, Origin
from routines.plans.state import BlockState, PlanState, TaskState
from routines.plans.task_words import is_meal, is_own_meal, meals_named
from routines.timing.free_time import free_spans
from routines.timing.local_time import MINUTE, Span

STEP = 5 * MINUTE
# Farther than this, a meal or a suggestion no longer suits the hour that it was chosen for.
REACH = timedelta(hours=2)
WHOLE_DAY = timedelta(hours=25)
WITH_MEALS = {EventKind.WORK, EventKind.TRAVEL}


class Busy(NamedTuple):
    """A calendar event. `has_meals` holds for one that people eat during, such as work."""

    span: Span
    summary: str
    has_meals: bool = False

    def admits(self, task: TaskState) -> bool:
        return task.is_medication or (self.has_meals and is_meal(task))


@dataclass
class Surroundings:
    """What a day's tasks must keep clear of. Each part is read only when something has to move."""

    now: datetime
    read_calendar: Callable[[], list[Busy]]
    closed_to: Callable[[TaskState], list[Span]] = lambda task: []
    """The hours in which the member's constraints rule a task out."""

    @cached_property
    def busy(self) -> list[Busy]:
        return self.read_calendar()

    def taken(self, state: PlanState, task: TaskState) -> list[Span]:
        """Where code, choosing a time for `task`, does not put it."""
        events = [event.span for event in self.busy if not event.admits(task)]
        periods = [each.span for each in (*state.sleep, *state.commutes)]
        return events + periods + self.closed_to(task)


def is_untouched(task: TaskState) -> bool:
    return not (task.is_pinned or task.check_in)


def gives_way(task: TaskState, to: TaskState) -> bool:
    """A suggestion gives way to anything, and a planned meal to what is the member's own."""
    if not is_untouched(task) or task.is_medication:
        return False
    is_own = to.origin != Origin.SUGGESTION
    return task.origin == Origin.SUGGESTION or (task.origin == Origin.MEAL and is_own)


def meet(one: TaskState, other: TaskState) -> bool:
    return bool(one.id != other.id and one.span and other.span and one.span.overlaps(other.span))


def drop_doubled_meals(state: PlanState, task: TaskState) -> None:
    """A lunch of the member's own takes the place of the planned one."""
    named = meals_named(task.title) if is_own_meal(task) else []
    for other in list(state.tasks()):
        if other.origin == Origin.MEAL and other.role in named and is_untouched(other):
            state.block_of(other.id).tasks.remove(other)


def push_aside(state: PlanState, task: TaskState, around: Surroundings) -> None:
    """Move whatever gives way to `task` off it. A meal with nowhere to go stays where it is."""
    in_the_way = [other for other in state.tasks() if meet(other, task) and gives_way(other, task)]
    for other in sorted(in_the_way, key=lambda other: other.origin == Origin.SUGGESTION):
        # A meal that moved may have pushed this one already.
        if state.task(other.id) and meet(other, task):
            step_aside(state, other, around)


def step_aside(state: PlanState, task: TaskState, around: Surroundings) -> None:
    """Move a task to the nearest free time. A suggestion for which there is none is dropped."""
    is_suggestion = task.origin == Origin.SUGGESTION
    if is_suggestion and is_untouched(task):
        found = nearest_free(state, task, around, REACH, pushing=lambda other: False)
    else:
        found = nearest_free(state, task, around, REACH, pushing=_is_mere_suggestion)
    if found:
        task.starts_at, task.ends_at = found.start, found.end
        rehome(state)
        push_aside(state, task, around)
    elif is_suggestion and is_untouched(task):
        state.block_of(task.id).tasks.remove(task)


def _is_mere_suggestion(task: TaskState) -> bool:
    return task.origin == Origin.SUGGESTION and is_untouched(task)


def nearest_free(
    state: PlanState,
    task: TaskState,
    around: Surroundings,
    reach: timedelta = WHOLE_DAY,
    pushing: Callable[[TaskState], bool] = _is_mere_suggestion,
) -> Span | None:
    """The free time nearest to the task's own. What is still to come is not put in the past."""
    if (span := task.span) is None:
        return None
    length = span.end - span.start
    others = (other for other in state.tasks() if other is not task and not pushing(other))
    taken = [other.span for other in others if other.span] + around.taken(state, task)
    starts = [
        start
        for gap in gaps_in(state.blocks, taken)
        for start in _starts_in(gap, length, span.start, around.now)
        if abs(start - span.start) <= reach
    ]
    best = min(starts, key=lambda at: (abs(at - span.start), at < span.start), default=None)
    return Span(best, best + length) if best else None


def _starts_in(gap: Span, length: timedelta, wish: datetime, now: datetime) -> list[datetime]:
    first = max(gap.start, now + (wish - now) % STEP) if wish >= now else gap.start
    return [min(max(wish, first), gap.end - length)] if first + length <= gap.end else []


def gaps_in(blocks: Iterable[BlockState], taken: list[Span]) -> list[Span]:
    return [gap for block in blocks if block.span for gap in free_spans(block.span, taken)]


def rehome(state: PlanState) -> None:
    """Put each task that has left its block in the one that holds it now."""
    for block in state.blocks:
        for task in list(block.tasks):
            if (span := task.span) and block.span and not block.span.contains(span):
                holding = (b for b in state.blocks if b.span and b.span.contains(span))
                if home := next(holding, None):
                    block.tasks.remove(task)
                    home.tasks.append(task)
    for block in state.blocks:
        block.sort_tasks()


def widen_block(state: PlanState, span: Span, least: int = 1) -> BlockState | None:
    """Widen the block that holds most of `span`, or the nearest one, until it holds all of it.

    Its neighbours keep at least `least` minutes. If they can't, nothing changes.
    """
    timed = [(block, block.span) for block in state.blocks if block.span]
    timed.sort(key=lambda each: max(each[1].start, span.start) - min(each[1].end, span.end))
    for home, was in [each for each in timed if each[1].overlaps(span)] or timed[:1]:
        if was.contains(span):
            return home
        cut = [(block, at) for block, at in timed if block is not home and at.overlaps(span)]
        if all(max(span.start - at.start, at.end - span.end) >= least * MINUTE for _, at in cut):
            home.starts_at, home.ends_at = min(was.start, span.start), max(was.end, span.end)
            for block, at in cut:
                if at.start < span.start:
                    block.ends_at = span.start
                else:
                    block.starts_at = span.end
            return home
    return None
