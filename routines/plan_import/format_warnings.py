"""Warnings about how an imported plan differs from the format, and about what was assumed."""

from itertools import pairwise

from routines.plan_import.categories import PRIORITIES, TASK_TYPES
from routines.plan_import.parsed_plan import ParsedItem
from routines.plans.state import BlockState
from routines.timing.layouts import STANDARD
from routines.timing.local_time import Span


def departures(blocks: list[BlockState]) -> list[str]:
    found = []
    if [block.name for block in blocks] != [spec.name for spec in STANDARD]:
        found.append("The plan keeps its own blocks, which are not the five standard ones.")
    tasks = [task for block in blocks for task in block.tasks]
    if untimed := sum(task.span is None for task in tasks):
        found.append(f"No time is given for {untimed} of the {len(tasks)} tasks.")
    for block in blocks:
        if not block.span:
            found.append(f"“{block.name}” has no times.")
        if not 2 <= len(block.tasks) <= 5:
            found.append(f"“{block.name}” should have 2 to 5 tasks, and has {len(block.tasks)}.")
        found += [
            f"“{task.title}” lies outside its block, “{block.name}”."
            for task in block.tasks
            if task.span and block.span and not block.span.contains(task.span)
        ]
    found += _overlaps([(block.span, block.name) for block in blocks if block.span])
    return found + _overlaps([(task.span, task.title) for task in tasks if task.span])


def _overlaps(named: list[tuple[Span, str]]) -> list[str]:
    return [
        f"“{first}” overlaps “{second}”."
        for (earlier, first), (later, second) in pairwise(sorted(named))
        if later.start < earlier.end
    ]


def assumptions(tasks: list[ParsedItem], open_ended: int) -> list[str]:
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
