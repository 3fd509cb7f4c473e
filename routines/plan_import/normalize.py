"""A written plan in the format's terms, with a warning for each way in which it departs."""

from dataclasses import dataclass, replace
from itertools import pairwise
from textwrap import shorten

from holistic.text.sanitize import printable
from routines.common.limits import MAX_TITLE
from routines.plan_import.categories import PRIORITIES, TASK_TYPES, ZONES, category_of
from routines.plan_import.find_dates import FoundDate
from routines.plan_import.parsed_plan import ParsedItem, ParsedPlan, check_size
from routines.plan_import.resolve_times import BlockTimes, MinuteRange, timetable
from routines.timing.layouts import STANDARD

LONGEST_BLOCK_NAME = 80

_DETAILS = ("description", "purpose", "reason", "why_it_matters", "connection_to_insights")

Minutes = tuple[int, int]
"""A start and an end, in minutes after the midnight that begins the plan's day."""


@dataclass(frozen=True)
class Task:
    title: str
    description: str
    task_type: str
    priority: str
    times: Minutes | None


@dataclass(frozen=True)
class Block:
    name: str
    zone_type: str
    purpose: str
    why_it_matters: str
    connection_to_insights: str
    health_data_integration: str
    times: Minutes | None
    tasks: list[Task]


@dataclass(frozen=True)
class OlderPlan:
    blocks: list[Block]
    archetype: str
    dates: list[FoundDate]
    warnings: list[str]


def normalize(plan: ParsedPlan) -> OlderPlan:
    tasks = [task for block in plan.blocks for task in block.tasks]
    check_size(blocks=len(plan.blocks), tasks=len(tasks))
    times, open_ended = timetable(plan.blocks)
    blocks = [_block(*pair) for pair in zip(plan.blocks, times, strict=True)]
    if all(block.times for block in blocks):
        blocks.sort(key=lambda block: (block.times or (0, 0))[0])
    warnings = [*plan.warnings[:50], *_departures(blocks), *_assumptions(tasks, open_ended)]
    archetype = _clean(plan.fields.get("archetype", ""))
    dates = [replace(each, text=_clean(each.text)) for each in plan.dates + plan.dates_of_parts()]
    return OlderPlan(blocks, archetype, dates, [_clean(each) for each in dict.fromkeys(warnings)])


def _block(block: ParsedItem, times: BlockTimes) -> Block:
    fields = {role: _clean(text) for role, text in block.fields.items()}
    zone = category_of(fields.get("zone_type", ""), ZONES) or category_of(block.title, ZONES)
    return Block(
        name=_title(block.title, LONGEST_BLOCK_NAME) or "Day",
        zone_type=zone or "maintenance",
        purpose=fields.get("purpose") or fields.get("description", ""),
        why_it_matters=fields.get("why_it_matters") or fields.get("reason", ""),
        connection_to_insights=fields.get("connection_to_insights", ""),
        health_data_integration=fields.get("health_data_integration", ""),
        times=_minutes(times.block),
        tasks=[_task(*pair) for pair in zip(block.tasks, times.tasks, strict=True)],
    )


def _task(task: ParsedItem, slot: MinuteRange | None) -> Task:
    title = _title(task.title, MAX_TITLE)
    details = [task.title if len(task.title) > MAX_TITLE else ""]
    details += [task.fields.get(role, "") for role in _DETAILS]
    stated_type = category_of(task.fields.get("task_type", ""), TASK_TYPES)
    return Task(
        title=title or "Untitled task",
        description=_clean("\n".join(filter(None, details))),
        task_type=stated_type or category_of(title, TASK_TYPES) or "wellness",
        priority=category_of(task.fields.get("priority", ""), PRIORITIES) or "medium",
        times=_minutes(slot),
    )


def _departures(blocks: list[Block]) -> list[str]:
    found = []
    if [block.name for block in blocks] != [spec.name for spec in STANDARD]:
        found.append("The plan keeps its own blocks, which are not the five standard ones.")
    tasks = [task for block in blocks for task in block.tasks]
    if untimed := sum(task.times is None for task in tasks):
        found.append(f"No time is given for {untimed} of the {len(tasks)} tasks.")
    for block in blocks:
        if not block.times:
            found.append(f"“{block.name}” has no times.")
        if not 2 <= len(block.tasks) <= 5:
            found.append(f"“{block.name}” should have 2 to 5 tasks, and has {len(block.tasks)}.")
        found += [
            f"“{task.title}” lies outside its block, “{block.name}”."
            for task in block.tasks
            if task.times
            and block.times
            and (task.times[0] < block.times[0] or task.times[1] > block.times[1])
        ]
    found += _overlaps([(block.times, block.name) for block in blocks if block.times])
    return found + _overlaps([(task.times, task.title) for task in tasks if task.times])


def _overlaps(named: list[tuple[Minutes, str]]) -> list[str]:
    return [
        f"“{first}” overlaps “{second}”."
        for ((_, end), first), ((start, _), second) in pairwise(sorted(named))
        if start < end
    ]


def _assumptions(tasks: list[ParsedItem], open_ended: int) -> list[str]:
    found = []
    if open_ended:
        found.append(
            f"No usable end is given for {open_ended} of the tasks. Each ends by the length in its "
            "title, the next task or the end of its block."
        )
    for role, name, known, instead in (
        ("task_type", "type", TASK_TYPES, "It was chosen from each title."),
        ("priority", "priority", PRIORITIES, "It is medium."),
    ):
        stated = [task.fields.get(role, "") for task in tasks]
        if missing := stated.count(""):
            found.append(f"No {name} is given for {missing} of the tasks. {instead}")
        found += [
            f"The {name} “{text[:40]}” is not in the format. The nearest one was used."
            for text in stated
            if text and text.casefold() not in known
        ]
    return found


def _minutes(slot: MinuteRange | None) -> Minutes | None:
    return (slot.start, slot.end) if slot and slot.end is not None else None


def _title(text: str, longest: int) -> str:
    text = " ".join(_clean(text[: longest * 2]).split())
    short = shorten(text, longest, placeholder="…")
    return text[:longest] if short == "…" else short


def _clean(text: str) -> str:
    return printable(text).strip()
