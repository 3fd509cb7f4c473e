"""Reads a plan from text by code alone."""

import re
from dataclasses import replace
from datetime import date
from itertools import islice
from typing import Any

from holistic.errors import TooLarge
from routines.plan_import.find_dates import Certainty, FoundDate
from routines.plan_import.from_json import read_json
from routines.plan_import.from_markdown import read_markdown
from routines.plan_import.json_dates import dates_of_object
from routines.plan_import.json_text import json_values, text_before_json, texts_in
from routines.plan_import.parsed_plan import ParsedPlan, Unreadable
from routines.plan_import.text_dates import dates_of_text

MAX_MARKDOWN_CHARACTERS = 100_000
MAX_MARKDOWN_LINES = 3_000
MAX_EMBEDDED_TEXTS = 5

# Text pasted from a page or a terminal, where neither JSON nor Markdown sees the structure.
_WIDE_SPACE = re.compile(r"[^\S\t-\r ]")
_COLOUR_CODE = re.compile(r"(?:\x1b|\\{1,4}u001[bB])\[[\d;]*m")
_THINKING = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)
_MARKUP = re.compile(r"\s*<(?:[?!]\w|html|body|div|h\d|[uo]l|table|p>)", re.IGNORECASE)


def read_plan(text: str, day: date | None = None, *, is_embedded: bool = False) -> ParsedPlan:
    """`day` chooses among the days of a file that has several."""
    text = _WIDE_SPACE.sub(" ", _COLOUR_CODE.sub("", _THINKING.sub("", text)))
    values = json_values(text)
    if plans := [plan for value in values if (plan := read_json(value, day))]:
        plan = max(plans, key=lambda plan: sum(len(block.tasks) for block in plan.blocks))
        if len(plans) > 1:
            plan.warnings.append(f"The text holds {len(plans)} plans. The fullest was imported.")
        plan.dates += _dates_around(text, values, has_one_plan=len(plans) == 1)
        return plan
    if not is_embedded:
        longest_first = sorted(texts_in(values), key=len, reverse=True)
        for inner in islice(longest_first, MAX_EMBEDDED_TEXTS):
            try:
                plan = read_plan(inner, day, is_embedded=True)
            except Unreadable:
                continue
            plan.dates += _dates_around(text, values, has_one_plan=len(values) == 1)
            return plan
    if values and text.lstrip().startswith(("{", "[")):
        raise Unreadable("its JSON has no time blocks with tasks")
    if _MARKUP.match(text):
        raise Unreadable("it is HTML or XML")
    if len(text) > MAX_MARKDOWN_CHARACTERS or len(text.splitlines()) > MAX_MARKDOWN_LINES:
        raise TooLarge(
            f"A plan in Markdown can have {MAX_MARKDOWN_CHARACTERS:,} characters "
            f"and {MAX_MARKDOWN_LINES:,} lines."
        )
    try:
        return read_markdown(_unfenced(text), day)
    except RecursionError:
        raise Unreadable("its Markdown is nested too deeply") from None


def _dates_around(text: str, values: list[Any], *, has_one_plan: bool) -> list[FoundDate]:
    """In the words that lead up to the JSON, and in the objects around the plan."""
    found = dates_of_text(text_before_json(text)[:MAX_MARKDOWN_CHARACTERS])
    found += [each for value in values for each in dates_of_object(value)]
    # Beside several plans, they may belong to one that was left out.
    return (
        found if has_one_plan else [replace(each, certainty=Certainty.MENTIONED) for each in found]
    )


def _unfenced(text: str) -> str:
    """Chat replies often wrap their Markdown in a fence."""
    return "\n".join("" if line.lstrip().startswith("```") else line for line in text.splitlines())
