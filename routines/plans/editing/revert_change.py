"""Taking one change out of a plan that may have been changed again since."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any
from uuid import UUID

from pydantic import BaseModel

from routines.common.choices import Origin
from routines.plans.editing.room_after_undo import settle
from routines.plans.making_room import Surroundings, is_untouched
from routines.plans.model_mapping import PLAN_FIELDS
from routines.plans.state import BlockState, CheckIn, PlanState, TaskState

# The fields of a group go back together or not at all.
TIMES = ("starts_at", "ends_at")
WHAT = ("title", "activity", "effort", "ingredients", "strains")
TASK_GROUPS = [TIMES, WHAT, ("description",), ("task_type",), ("priority",), ("is_medication",)]
CHECK_IN_GROUPS = [("status", "done_at"), ("rating",), ("notes",)]
# The planner writes these, so a later value is kept and is not a clash.
BLOCK_NOTES = [("connection_to_insights",), ("health_data_integration",)]
BLOCK_PINS: dict[str, tuple[str, ...]] = {
    "has_pinned_times": TIMES,
    "has_pinned_text": ("name", "zone_type", "purpose", "why_it_matters"),
}


class Clash(Exception):
    """Why the change can't be taken out without harming a later one."""


def reverted(
    before: PlanState, after: PlanState, current: PlanState, around: Surroundings
) -> PlanState:
    """`current` without the change that turned `before` into `after`.

    Only a person's later change can clash with it. What code has changed since makes way.
    """
    state = current.model_copy(deep=True)
    _revert(before, after, state, [(name,) for name in PLAN_FIELDS if name != "removed"])
    state.removed = [r for r in current.removed if r in before.removed or r not in after.removed]
    state.removed += [r for r in before.removed if r not in (*after.removed, *state.removed)]
    tasks = _reverted_tasks(before, after, state)
    state.blocks = _reverted_blocks(before, after, state)
    places = {task.id: n for n, task in enumerate(before.tasks())}
    was, then, now = (_homes(each) for each in (before, after, current))
    for task in sorted(tasks, key=lambda task: places.get(task.id, len(places))):
        moved_since = task.id in now and now[task.id] != then.get(task.id)
        wanted = now[task.id] if moved_since or task.id not in was else was[task.id]
        _home(state, task, wanted).tasks.append(task)
    settle(state, after=after, current=current, around=around)
    known = dict(_faults(before)) | dict(_faults(current))
    for key, fault in _faults(state):
        if key not in known:
            raise Clash(fault)
    return state


def _revert(
    was: BaseModel, then: BaseModel, now: BaseModel, groups: Sequence[Sequence[str]]
) -> bool:
    """Set back each group of fields that changed. Return False if one has changed again."""
    is_clean = True
    for group in groups:
        old, new, present = (_values(each, group) for each in (was, then, now))
        if present == new:
            for name, value in zip(group, old, strict=True):
                setattr(now, name, value)
        elif old not in (new, present):
            is_clean = False
    return is_clean


def _values(part: BaseModel, names: Sequence[str]) -> list[Any]:
    return [getattr(part, name) for name in names]


def _is_same(one: BaseModel, other: BaseModel, groups: Sequence[Sequence[str]]) -> bool:
    return all(_values(one, group) == _values(other, group) for group in groups)


def _reverted_tasks(before: PlanState, after: PlanState, state: PlanState) -> list[TaskState]:
    old, new, tasks = ({task.id: task for task in each.tasks()} for each in (before, after, state))
    planned = [key for key, task in new.items() if key not in old and is_untouched(task)]
    if len(planned) > 1 and tasks.keys().isdisjoint(planned):
        raise Clash("the day has been planned again since")
    for key, then in new.items():
        was, now = old.get(key), tasks.get(key)
        is_side_effect = is_untouched(then) and (was is None or is_untouched(was))
        if was and now and is_side_effect:
            _revert(was, then, now, TASK_GROUPS if is_untouched(now) else [])
        elif was and now:
            _revert_task(was, then, now)
        elif is_side_effect and (now is None or is_untouched(now)):
            tasks.pop(key, None)
        elif was and was != then:
            raise Clash(f"“{then.title}” has been removed since")
        elif now and now.check_in:
            raise Clash(f"“{now.title}” has a check-in")
        elif now and not _is_same(then, now, [*TASK_GROUPS, ("is_pinned",)]):
            raise Clash(f"“{now.title}” has been changed since")
        elif now:
            del tasks[key]
    gone = {key: task.model_copy() for key, task in old.items() if key not in new}
    later = [task for key, task in tasks.items() if key not in old and key not in new]
    return list(({k: t for k, t in gone.items() if not _is_among(t, later)} | tasks).values())


def _is_among(task: TaskState, others: list[TaskState]) -> bool:
    """Whether a refit has since planned the same commitment or meal anew."""
    if task.commitment_id:
        return any(other.commitment_id == task.commitment_id for other in others)
    meals = [other.role for other in others if other.origin == Origin.MEAL]
    return task.origin == Origin.MEAL and bool(task.role) and task.role in meals


def _revert_task(was: TaskState, then: TaskState, now: TaskState) -> None:
    if now.check_in and not then.check_in and not _is_same(was, then, [TIMES, ("title",)]):
        raise Clash(f"“{now.title}” has been checked in since")
    # A later edit pins the task too, so it keeps the pin.
    if _is_same(then, now, TASK_GROUPS):
        _revert(was, then, now, [("is_pinned",)])
    if not _revert(was, then, now, TASK_GROUPS):
        raise Clash(f"“{now.title}” has been changed since")
    if was.check_in == then.check_in:
        return
    latest = now.check_in or then.check_in or was.check_in
    old, new, report = (
        each.check_in or CheckIn(at=latest.at)  # type: ignore[union-attr]
        for each in (was, then, now)
    )
    # Taking back a tick is unticking, which keeps the rating and notes.
    groups = CHECK_IN_GROUPS[:1] if new.status and not old.status else CHECK_IN_GROUPS
    said_since = not _is_same(new, report, CHECK_IN_GROUPS)
    if not _revert(old, new, report, groups if said_since else [*groups, ("at",)]):
        raise Clash(f"the check-in of “{now.title}” has been changed since")
    now.check_in = report.unless_empty()


def _reverted_blocks(before: PlanState, after: PlanState, state: PlanState) -> list[BlockState]:
    """The blocks with the change taken out. The caller puts their tasks back in."""
    old, new, blocks = ({block.id: block for block in p.blocks} for p in (before, after, state))
    for key, then in new.items():
        was, now = old.get(key), blocks.get(key)
        if was and now:
            pins = [(pin,) for pin, names in BLOCK_PINS.items() if _is_same(then, now, [names])]
            _revert(was, then, now, [*pins, *BLOCK_NOTES])
            for pin, names in BLOCK_PINS.items():
                if not _revert(was, then, now, [(name,) for name in names]) and getattr(now, pin):
                    raise Clash(f"{now.name} has been changed since")
        elif was and not _is_same(was, then, list(BLOCK_PINS.values())):
            raise Clash(f"{then.name} has been removed since")
        elif now and any(
            getattr(now, pin) and not _is_same(then, now, [names])
            for pin, names in BLOCK_PINS.items()
        ):
            raise Clash(f"{now.name} has been changed since")
    if list(old) != list(new) and list(blocks) not in (list(old), list(new)):
        raise Clash("the day has been given other blocks since")
    order = list(old) if list(blocks) == list(new) else list(blocks)
    return [(old | blocks)[key].model_copy(update={"tasks": []}) for key in order]


def _homes(state: PlanState) -> dict[UUID, UUID]:
    return {task.id: block.id for block in state.blocks for task in block.tasks}


def _home(state: PlanState, task: TaskState, wanted: UUID) -> BlockState:
    first = [block for block in state.blocks if block.id == wanted]
    if first and not (task.span and first[0].span):
        return first[0]
    holding = [
        b for b in first + state.blocks if b.span and task.span and b.span.contains(task.span)
    ]
    if not state.blocks:
        raise Clash(f"“{task.title}” would be left without a block")
    return (holding or first or state.blocks)[0]


def _faults(state: PlanState) -> Iterator[tuple[frozenset[UUID], str]]:
    """Overlaps and tasks outside their blocks. An imported plan may have some from the start."""
    tasks = [
        (task.id, f"“{task.title}”", task.span)
        for task in state.tasks()
        if task.span and not task.is_medication
    ]
    blocks = [(block.id, block.name, block.span) for block in state.blocks if block.span]
    for parts in (tasks, blocks):
        for (one, name, span), (other, other_name, other_span) in combinations(parts, 2):
            if span.overlaps(other_span):
                yield frozenset({one, other}), f"{name} would overlap {other_name}"
    for block in state.blocks:
        if block.span and block.span.end < block.span.start:
            yield frozenset({block.id}), f"{block.name} would end before it starts"
        for task in block.tasks:
            if block.span and task.span and not block.span.contains(task.span):
                yield frozenset({task.id}), f"“{task.title}” would not fit in a block"
