"""Finds the days of a file in which only dates, and no headings or keys, set them apart."""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise

from routines.plan_import.find_dates import labelled_dates
from routines.plan_import.formats import read_plan
from routines.plan_import.parsed_plan import ParsedItem, ParsedPlan, Unreadable
from routines.plan_import.several_days import MAX_DAYS

_DATE_LINE = re.compile(r"^[*_]*date[*_]*:[*_ ]*(.+)", re.IGNORECASE | re.MULTILINE)


def days_by_date(text: str, plan: ParsedPlan) -> dict[str, ParsedPlan]:
    """Each day's plan by its date as written, or nothing if the `plan` of the text is one day."""
    return _by_date_lines(text) or _by_task_dates(plan)


def _by_date_lines(text: str) -> dict[str, ParsedPlan]:
    lines = list(_DATE_LINE.finditer(text))
    if len(lines) > MAX_DAYS or not _are_several([line[1] for line in lines]):
        return {}
    parts = pairwise([0, *(line.start() for line in lines[1:]), len(text)])
    try:
        return {line[1]: read_plan(text[a:b]) for line, (a, b) in zip(lines, parts, strict=True)}
    except Unreadable:
        return {}


def _by_task_dates(plan: ParsedPlan) -> dict[str, ParsedPlan]:
    """An empty cell repeats the one above."""
    days: dict[str, ParsedPlan] = {}
    written = ""
    for block in plan.blocks:
        parts: dict[str, ParsedItem] = {}
        for task in block.tasks:
            written = task.fields.get("date") or block.fields.get("date") or written
            parts.setdefault(written, replace(block, tasks=[])).tasks.append(task)
        for text, part in parts.items():
            days.setdefault(text, replace(plan, blocks=[], dates=[])).blocks.append(part)
    return days if _are_several(days) else {}


def _are_several(written: Collection[str]) -> bool:
    cores = {found.core for text in written for found in labelled_dates(text)[:1]}
    return len(cores - {""}) == len(written) > 1
