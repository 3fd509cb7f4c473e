"""What changed between two states of a plan, in sentences."""

from collections.abc import Iterator
from zoneinfo import ZoneInfo

from routines.plans.making_room import meet
from routines.plans.state import BlockState, PlanState, TaskState, Timed

MOST_IN_SUMMARY = 3
TO_MAKE_ROOM = " to make room"
PLAN_WORDS = {"archetype": "archetype", "readiness_mode": "readiness", "timezone": "time zone"}
TASK_WORDS = {"task_type": "type", "priority": "priority"}


def differences(old: PlanState, new: PlanState) -> list[str]:
    lines = [
        f"Changed the {word} from {getattr(old, name)} to {getattr(new, name)}"
        for name, word in PLAN_WORDS.items()
        if getattr(old, name) != getattr(new, name)
    ]
    old_tasks = {task.id: task for task in old.tasks()}
    placed = [task for task in new.tasks() if _was_placed(old_tasks.get(task.id), task)]
    blocks = list(_blocks_lines(old, new))
    edits: list[str] = []
    effects: list[str] = []
    for task in new.tasks():
        was = old_tasks.pop(task.id, None)
        if was is None:
            edits.append(f"Added “{task.title}” ({_when(task, new.tz)})")
            edits += _check_in_lines(task.model_copy(update={"check_in": None}), task)
        elif placed and not task.is_pinned and was.span != task.span:
            effects.append(f"Moved “{task.title}” to {_when(task, new.tz)}{TO_MAKE_ROOM}")
        else:
            edits += _task_lines(was, task, new.tz)
    deleted = {each.id for each in new.removed}
    for task in old_tasks.values():
        it = f"“{task.title}” ({_when(task, old.tz)})"
        if task.id not in deleted and any(meet(task, other) for other in placed):
            effects.append(f"Dropped {it}{TO_MAKE_ROOM}")
        else:
            edits.append(f"Removed {it}")
    # What the person did comes first. Edges that followed a task matter least.
    return lines + ([*edits, *effects, *blocks] if placed else [*blocks, *edits])


def summarise(old: PlanState, new: PlanState) -> str:
    return _joined(differences(old, new) or ["Edited the plan"])


def summarise_arrival(headline: str, task: TaskState, old: PlanState, new: PlanState) -> str:
    """For a task from another day, which would otherwise read as added."""
    when = f"({_when(task, new.tz)})"
    added = f"Added “{task.title}” {when}"
    return _joined([f"{headline} {when}", *(x for x in differences(old, new) if x != added)])


def is_side_effect(line: str) -> bool:
    return line.endswith(TO_MAKE_ROOM)


def _joined(lines: list[str]) -> str:
    more = len(lines) - MOST_IN_SUMMARY
    return "; ".join(lines[:MOST_IN_SUMMARY] + ([f"and {more} more"] if more > 0 else []))


def _was_placed(old: TaskState | None, new: TaskState) -> bool:
    """Whether a person gave it a time."""
    return new.is_pinned and (old is None or old.span != new.span)


def rewordings(old: PlanState, new: PlanState) -> list[tuple[str, str]]:
    """The longer texts that changed, before and after. `differences` only names them."""
    before = dict(_long_texts(old))
    pairs = [(before.get(key, text), text) for key, text in _long_texts(new)]
    return [(was, text) for was, text in pairs if was != text]


def _long_texts(state: PlanState) -> Iterator[tuple[str, str]]:
    for block in state.blocks:
        yield f"{block.id} purpose", block.purpose
        yield f"{block.id} why", block.why_it_matters
    for task in state.tasks():
        yield f"{task.id} description", task.description
        yield f"{task.id} notes", task.check_in.notes if task.check_in else ""


def _blocks_lines(old: PlanState, new: PlanState) -> Iterator[str]:
    old_blocks = {block.id: block for block in old.blocks}
    for block in new.blocks:
        if block.id in old_blocks:
            yield from _block_lines(old_blocks.pop(block.id), block, new.tz)
        else:
            yield f"Added the block {block.name} ({_when(block, new.tz)})"
    yield from (f"Removed the block {block.name}" for block in old_blocks.values())


def _block_lines(old: BlockState, new: BlockState, tz: ZoneInfo) -> Iterator[str]:
    if old.name != new.name:
        yield f"Renamed {old.name} to {new.name}"
    if old.span != new.span:
        verb = "Resized" if _keeps_an_end(old, new) else "Moved"
        yield f"{verb} {new.name} from {_when(old, tz)} to {_when(new, tz)}"
    if old.zone_type != new.zone_type:
        yield f"Made {new.name} a {new.zone_type} block"
    if (old.purpose, old.why_it_matters) != (new.purpose, new.why_it_matters):
        yield f"Reworded the purpose of {new.name}"


def _task_lines(old: TaskState, new: TaskState, tz: ZoneInfo) -> Iterator[str]:
    it = f"“{new.title}”"
    if old.title != new.title:
        yield f"Renamed “{old.title}” to {it}"
    if old.span != new.span and not _keeps_an_end(old, new):
        yield f"Moved {it} from {_when(old, tz)} to {_when(new, tz)}"
    if old.span and new.span and old.span.minutes != new.span.minutes:
        lengths = f"from {old.span.minutes} to {new.span.minutes} minutes"
        yield f"Resized {it} {lengths}" + f" ({_when(new, tz)})" * _keeps_an_end(old, new)
    if old.is_medication != new.is_medication:
        yield f"Marked {it} as {'a' if new.is_medication else 'no'} medication"
    if old.description != new.description:
        yield f"Reworded the description of {it}"
    for name, word in TASK_WORDS.items():
        if getattr(old, name) != getattr(new, name):
            yield f"Changed the {word} of {it} from {getattr(old, name)} to {getattr(new, name)}"
    yield from _check_in_lines(old, new)
    if old.is_pinned != new.is_pinned and old == new.model_copy(
        update={"is_pinned": old.is_pinned, "flags": old.flags}
    ):
        yield f"Pinned {it}" if new.is_pinned else f"Unpinned {it}"


def _check_in_lines(old: TaskState, new: TaskState) -> Iterator[str]:
    it = f"“{new.title}”"
    if old.status != new.status:
        yield f"Marked {it} {new.status}" if new.status else f"Unmarked {it}"
    elif old.check_in and new.check_in and old.check_in.done_at != new.check_in.done_at:
        yield f"Changed when {it} was done"
    (old_rating, old_notes), (rating, notes) = (
        (task.check_in.rating, task.check_in.notes) if task.check_in else (None, "")
        for task in (old, new)
    )
    if old_rating != rating:
        yield f"Rated {it} {rating} of 5" if rating else f"Cleared the rating of {it}"
    if old_notes != notes:
        yield f"Wrote notes on {it}" if notes else f"Cleared the notes on {it}"


def _keeps_an_end(old: Timed, new: Timed) -> bool:
    is_timed = bool(old.span and new.span)
    return is_timed and (old.starts_at == new.starts_at or old.ends_at == new.ends_at)


def _when(part: Timed, tz: ZoneInfo) -> str:
    return part.span.label(tz) if part.span else "no set time"
