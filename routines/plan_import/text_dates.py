"""Decides from their position which dates in Markdown or prose are the plan's own."""

import re
from collections.abc import Iterator
from dataclasses import replace

from routines.plan_import.find_dates import (
    Certainty,
    FoundDate,
    labelled_dates,
    placed_dates,
    traces_in,
)
from routines.plan_import.labels import names_part_of_day, role_of
from routines.plan_import.lines import LONGEST_LABEL, split_line
from routines.timing.parse_times import range_at, range_in

_MAY_HOLD_THE_DATE = (None, "title", "blocks", "time", "start")
_MARKS = re.compile(r"[*`\"\u201c\u201d]|(?<!\w)_+|(?<!_)_++(?!\w)")
# Such as 2026_12_19 and 19 / 12 / 2026.
_ODD_FIGURES = re.compile(r"(?<![\d:.])(\d{1,4})([_\u2010-\u2014]| / )(\d\d?)\2(\d{1,4})(?![\d:])")
_BULLET = re.compile(r"\s*(?:[-+*\u2022\u25e6\u25aa\u25cf\u2023\u00b7\u2013|]|\d{1,2}[.)] )(?!\*)")
# At the start of a line, a table's row or a part of a line such as `Name: Ada | Date: …`.
_LABEL = re.compile(
    r"(?:^|(?<=[|,;\u2022\u00b7]))\W{0,8}(\w[\w ()']{1,24}?) ?(?:[:=|]| [-\u2013\u2014] )"
)
_ONLY_A_LABEL = re.compile(r"\W*[^\d:]{4,25}:?")
_ANNOUNCED = re.compile(
    r"(?:\b(?:plan|routine|schedule|agenda|timetable|day) (?:is )?(?:for|on|of)"
    r"(?: to(?:day|morrow))?"
    r"|\btoday(?: is)?|^\W*(?:on|for)?)\W{0,3}(?:the )?$",
    re.IGNORECASE,
)
_OF_SOMETHING_ELSE = re.compile(
    r"\b(?:by|until|since|before|after|from|due|deadline|next|last|born|birth|dob|review\w*"
    r"|created|updated|generated|exported|printed|written|revised"
    # In "Recovery week - 19 December", the word only ends a title.
    r"|(?<![a-z] )week|(?:next|last|this|the|for) week|week(?= (?:of|comm|start|begin|end)))"
    r"(?: (?:on|at|of|date|commencing|starting|beginning|ending))?\W{0,3}(?:the )?$",
    re.IGNORECASE,
)


def dates_of_text(text: str) -> list[FoundDate]:
    """Dates inside tasks and their details are left out, since they are about something else."""
    lines = [line for line in text.splitlines() if line.strip()]
    found = []
    has_begun = False
    for line, following in zip(lines, [*lines, ""][1:], strict=True):
        words = _words(line)
        if _ONLY_A_LABEL.fullmatch(words) and role_of(words) == "date":
            found += _below_label(following)
        else:
            found += _labelled(line, words, following) or _unlabelled(line, words, has_begun)
        has_begun = has_begun or _begins_the_plan(words[: 2 * LONGEST_LABEL])
    return found


def heading_dates(heading: str) -> list[FoundDate]:
    """The dates that a heading or a title gives to what is below it."""
    stated = _placed(_words(heading), is_title=True)
    return [found for found in stated if found.certainty is Certainty.STATED]


def _words(line: str) -> str:
    words = " ".join(_MARKS.sub("", line).split()).lstrip("#> ")
    return _ODD_FIGURES.sub(r"\1-\3-\4", words)


def _begins_the_plan(words: str) -> bool:
    return bool(range_in(words)) or names_part_of_day(words)


def _below_label(line: str) -> list[FoundDate]:
    """If the plan goes straight on, the label was left blank."""
    words = _words(line).lstrip("- ")
    goes_on = line.startswith("#") or ":" in words
    return heading_dates(words) if goes_on else labelled_dates(words)


def _labelled(line: str, words: str, following: str) -> list[FoundDate]:
    found = []
    for label in _LABEL.finditer(words):
        value = words[label.end() : label.end() + 200].partition("|")[0].strip(" ,")
        if label[1].casefold() == "day":
            found += heading_dates(value)
        if role_of(label[1]) != "date":
            continue
        is_detail = line[0].isspace() and _BULLET.match(line)
        dates = labelled_dates(value, Certainty.OF_A_PART if is_detail else Certainty.STATED)
        is_table_header = "|" in line and not following.strip("|-: ")
        found += [each for each in dates if each.core or not is_table_header]
    return found


def _unlabelled(line: str, words: str, has_begun: bool) -> list[FoundDate]:
    is_heading = line.lstrip().startswith("#")
    is_title = is_heading or (len(words) <= LONGEST_LABEL and not words.endswith((".", "!", "?")))
    found = list(_placed(words, is_title=is_title))
    if not found:
        return traces_in(words) if is_title and not has_begun else []
    if is_heading or words.strip("-\u2022|.: ") == found[0].text:
        return found
    parts = split_line(words)
    is_field = parts.is_labelled and role_of(parts.title) not in _MAY_HOLD_THE_DATE
    is_detail = is_field or _BULLET.match(line) or range_at(words)
    if is_detail and (has_begun or _begins_the_plan(words[: 2 * LONGEST_LABEL])):
        return []
    return list(_placed(words, is_title=False)) if is_detail or parts.span else found


def _placed(words: str, *, is_title: bool) -> Iterator[FoundDate]:
    for start, found in placed_dates(words, Certainty.STATED):
        lead = max(start - 40, 0)
        is_own = is_title or _ANNOUNCED.search(words, lead, start)
        if not is_own or _OF_SOMETHING_ELSE.search(words, lead, start):
            found = replace(found, certainty=Certainty.MENTIONED)
        yield found
