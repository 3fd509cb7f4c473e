"""What changed between two states of a plan, in sentences."""

from collections.abc import Iterator
from zoneinfo import ZoneInfo

from routines.drafts import BlockDraft, PlanDraft, TaskDraft, Timed

MOST_IN_SUMMARY = 3
PLAN_WORDS = {"archetype": "archetype", "readiness_mode": "readiness", "timezone": "time zone"}
TASK_WORDS = {"task_type": "type", "priority": "priority"}


def differences(old: PlanDraft, new: PlanDraft) -> list[str]:
    lines = [
        f"Changed the {word} from {getattr(old, name)} to {getattr(new, name)}"
        for name, word in PLAN_WORDS.items()
        if getattr(old, name) != getattr(new, name)
    ]
    old_blocks = {block.id: block for block in old.blocks}
    for block in new.blocks:
        if block.id in old_blocks:
            lines += _block_lines(old_blocks.pop(block.id), block, new.tz)
        else:
            lines.append(f"Added the block {block.name} ({_when(block, new.tz)})")
    lines += [f"Removed the block {block.name}" for block in old_blocks.values()]
    old_tasks = {task.id: task for task in old.tasks()}
    for task in new.tasks():
        if task.id in old_tasks:
            lines += _task_lines(old_tasks.pop(task.id), task, new.tz)
        else:
            lines.append(f"Added “{task.title}” ({_when(task, new.tz)})")
    return lines + [f"Removed “{t.title}” ({_when(t, old.tz)})" for t in old_tasks.values()]


def summarise(old: PlanDraft, new: PlanDraft) -> str:
    lines = differences(old, new) or ["Edited the plan"]
    more = len(lines) - MOST_IN_SUMMARY
    return "; ".join(lines[:MOST_IN_SUMMARY] + ([f"and {more} more"] if more > 0 else []))


def rewordings(old: PlanDraft, new: PlanDraft) -> list[tuple[str, str]]:
    """The longer texts that changed, before and after. `differences` only names them."""
    before = dict(_long_texts(old))
    pairs = [(before.get(key, text), text) for key, text in _long_texts(new)]
    return [(was, text) for was, text in pairs if was != text]


def _long_texts(draft: PlanDraft) -> Iterator[tuple[str, str]]:
    for block in draft.blocks:
        yield f"{block.id} purpose", block.purpose
        yield f"{block.id} why", block.why_it_matters
    for task in draft.tasks():
        yield f"{task.id} description", task.description
        yield f"{task.id} notes", task.check_in.notes if task.check_in else ""


def _block_lines(old: BlockDraft, new: BlockDraft, tz: ZoneInfo) -> Iterator[str]:
    if old.name != new.name:
        yield f"Renamed {old.name} to {new.name}"
    if old.span != new.span:
        yield f"Moved {new.name} from {_when(old, tz)} to {_when(new, tz)}"
    if old.zone_type != new.zone_type:
        yield f"Made {new.name} a {new.zone_type} block"
    if (old.purpose, old.why_it_matters) != (new.purpose, new.why_it_matters):
        yield f"Reworded the purpose of {new.name}"


def _task_lines(old: TaskDraft, new: TaskDraft, tz: ZoneInfo) -> Iterator[str]:
    it = f"“{new.title}”"
    if old.title != new.title:
        yield f"Renamed “{old.title}” to {it}"
    if old.span != new.span:
        yield f"Moved {it} from {_when(old, tz)} to {_when(new, tz)}"
    if old.description != new.description:
        yield f"Reworded the description of {it}"
    for name, word in TASK_WORDS.items():
        if getattr(old, name) != getattr(new, name):
            yield f"Changed the {word} of {it} from {getattr(old, name)} to {getattr(new, name)}"
    if old.check_in != new.check_in:
        yield f"Marked {it} {new.check_in.status}" if new.check_in else f"Unmarked {it}"
    if old.is_pinned != new.is_pinned and old == new.model_copy(
        update={"is_pinned": old.is_pinned}
    ):
        yield f"Pinned {it}" if new.is_pinned else f"Unpinned {it}"


def _when(part: Timed, tz: ZoneInfo) -> str:
    return part.span.label(tz) if part.span else "no set time"
