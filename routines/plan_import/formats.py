"""Detects whether a plan's text is JSON or Markdown, and parses it without the model."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from holistic.errors import TooLarge
from holistic.llm.thinking import without_thinking
from holistic.text.find_json import BrokenJson, FoundJson, find_json
from routines.plan_import.day_picker import DayPicker
from routines.plan_import.find_dates import Certainty, FoundDate
from routines.plan_import.from_json import MAX_DEPTH, read_json
from routines.plan_import.from_markdown import read_markdown
from routines.plan_import.json_dates import dates_of_object
from routines.plan_import.parsed_plan import ParsedPlan, Unreadable
from routines.plan_import.text_dates import dates_of_text

MAX_MARKDOWN_CHARACTERS = 100_000
MAX_MARKDOWN_LINES = 3_000
MAX_EMBEDDED_TEXTS = 5

# Text pasted from a page or a terminal, where neither JSON nor Markdown sees the structure.
_WIDE_SPACE = re.compile(r"[^\S\t-\r ]")
_COLOUR_CODE = re.compile(r"(?:\x1b|\\{1,4}u001[bB])\[[\d;]*m")
_COMMENT = re.compile(r"^[ \t]*//.*", re.MULTILINE)
_MARKUP = re.compile(r"\s*<(?:[?!]\w|html|body|div|h\d|[uo]l|table|p>)", re.IGNORECASE)


def read_plan(
    text: str, picker: DayPicker | None = None, *, is_embedded: bool = False
) -> ParsedPlan:
    """The `picker` chooses among the days of a file that has several, and learns what they are."""
    picker = picker or DayPicker()
    text = _WIDE_SPACE.sub(" ", _COLOUR_CODE.sub("", without_thinking(text)))
    found = _json_in(text)
    values = _days_together([each.value for each in found])
    if plans := [plan for value in values if (plan := read_json(value, picker))]:
        plan = max(plans, key=lambda plan: len(plan.tasks))
        if len(plans) > 1:
            plan.warnings.append(f"The text holds {len(plans)} plans. The fullest was imported.")
            picker.left_out.append(
                ("Every plan but the fullest", "they have no dates of their own")
            )
        plan.dates += _dates_around(text, found, has_one_plan=len(plans) == 1 and not picker.days)
        return plan
    if not is_embedded:
        longest_first = sorted(_texts_in(values), key=len, reverse=True)
        for inner in islice(longest_first, MAX_EMBEDDED_TEXTS):
            try:
                plan = read_plan(inner, picker, is_embedded=True)
            except Unreadable:
                continue
            plan.dates += _dates_around(text, found, has_one_plan=len(values) == 1)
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
        return read_markdown(_unfenced(text), picker)
    except RecursionError:
        raise Unreadable("its Markdown is nested too deeply") from None


def _days_together(values: list[Any]) -> list[Any]:
    """Objects that each have a date of their own, as in JSON Lines, are one list of days."""
    dates = {str(value["date"]) for value in values if isinstance(value, dict) and "date" in value}
    return [values] if len(dates) == len(values) > 1 else values


def _json_in(text: str) -> list[FoundJson]:
    found = []
    try:
        for each in find_json(text):
            if each.value:
                found.append(each)
    except BrokenJson as error:
        # A broken line that follows whole JSON is only a remark about it.
        if not (found and error.is_on_first_line):
            raise Unreadable(f"its JSON {error}") from None
    return found


def _texts_in(value: Any, depth: int = 0) -> Iterator[str]:
    """Strings that could hold a whole plan, as a stored model reply does."""
    if isinstance(value, str) and ("\n" in value or value.startswith("{")):
        yield value
    elif isinstance(value, dict | list) and depth < MAX_DEPTH:
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(inner, depth + 1)


def _dates_around(text: str, found: list[FoundJson], *, has_one_plan: bool) -> list[FoundDate]:
    """The dates in the words that lead up to the JSON, and in the objects around the plan."""
    lead = text[: min(found[0].start, MAX_MARKDOWN_CHARACTERS)]
    # A date that a comment only mentions is that of the export.
    in_words = dates_of_text(_COMMENT.sub("", lead))
    dates = [d for d in dates_of_text(lead) if d.certainty is Certainty.STATED or d in in_words]
    dates += [day for each in found for day in dates_of_object(each.value)]
    if has_one_plan:
        return dates
    # When there are several plans, a date may belong to one that was left out.
    return [replace(each, certainty=min(each.certainty, Certainty.MENTIONED)) for each in dates]


def _unfenced(text: str) -> str:
    """Chat replies often wrap their Markdown in a fence."""
    return "\n".join("" if line.lstrip().startswith("```") else line for line in text.splitlines())
