"""Dates and times, read a column at a time so that 03/04/2026 is never guessed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import Literal

from dateutil import parser, tz

from holistic.tables.rows import Check, TableError, quoted

DateOrder = Literal["day_first", "month_first"]

MAX_DATE_CHARS = 80

_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d{1,2})([./-]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?![\d:])")
_NUMBER = re.compile(r"(?!\d{8}$)[\d]+([.,]\d+)?")
_NAMED_MONTH_OR_YEAR_FIRST = re.compile(
    r"^\d{4}\D|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE
)
_TIME_OF_DAY = re.compile(r"\d:\d\d|\dT\d|\d\s*[ap]\.?m\b", re.IGNORECASE)
# Parsing against two different days shows whether the text left out its day, month or year.
_FILLERS = (datetime.fromisoformat("2000-01-01"), datetime.fromisoformat("2004-03-03"))


def read_dates(
    cells: Iterable[tuple[int, str]],
    *,
    column: str,
    order: DateOrder | None = None,
    check: Check = lambda: None,
) -> dict[str, datetime]:
    """Map each text in `(row number, text)` pairs to its moment. Empty cells are left out.

    A moment is aware only if its text has an offset; a bare date is midnight. Unless `order`
    says so, whether the day or the month comes first is settled by the cells together.
    """
    rows: dict[str, int] = {}
    for number, text in cells:
        if text:
            rows.setdefault(text, number)
    day_first = (order or _settle(rows, column, check)) == "day_first"
    moments = {}
    for text, number in rows.items():
        check()
        try:
            moments[text] = read_date(text, day_first=day_first)
        except (ValueError, ArithmeticError) as error:
            raise TableError(
                f"Row {number}, column {quoted(column)}: {quoted(text)} is not a readable date. "
                "Write it like 2026-03-04 or 2026-03-04 22:30.",
                code="unreadable_date",
            ) from error
    return moments


def has_time_of_day(text: str) -> bool:
    """Tells a bare date from midnight, which `read_dates` reads alike."""
    return bool(_TIME_OF_DAY.search(text))


def _settle(rows: dict[str, int], column: str, check: Check) -> DateOrder:
    examples: dict[str, str] = {}
    for text, number in rows.items():
        check()
        if (found := _YEAR_LAST.search(text)) and int(found[1]) != int(found[3]):
            first, second = int(found[1]), int(found[3])
            kind = "day_first" if first > 12 else "month_first" if second > 12 else "either"
            examples.setdefault(kind, f"{quoted(text)} in row {number}")
    if "day_first" in examples and "month_first" in examples:
        raise TableError(
            f"The column {quoted(column)} mixes date orders: {examples['day_first']} has the "
            f"day first, and {examples['month_first']} the month.",
            code="ambiguous_date",
        )
    if set(examples) == {"either"}:
        raise TableError(
            f"The date {examples['either']} is ambiguous: nothing in the column "
            f"{quoted(column)} shows whether the day or the month comes first. "
            "Write dates like 2026-03-04.",
            code="ambiguous_date",
        )
    return "day_first" if "day_first" in examples else "month_first"


def read_date(text: str, *, day_first: bool) -> datetime:
    """Raises ValueError or ArithmeticError unless the text is one whole date."""
    if len(text) > MAX_DATE_CHARS or _NUMBER.fullmatch(text):
        raise ValueError("A bare number could count days, seconds or milliseconds.")
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if found := _YEAR_LAST.search(text):
        day, month = (found[1], found[3]) if day_first else (found[3], found[1])
        year = parser.parserinfo().convertyear(int(found[4]))
        text = f"{year:04}-{month:0>2}-{day:0>2} {text[: found.start()]} {text[found.end() :]}"
        datetime.fromisoformat(text[:10])  # dateutil would swap a month above 12 with the day.
    elif not _NAMED_MONTH_OR_YEAR_FIRST.search(text):
        raise ValueError("The order of day and month is unknown.")
    # dateutil reads GMT+2 the POSIX way, as two hours behind.
    text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)", "", text)
    one, other = (parser.parse(text, default=filler, tzinfos=_zone) for filler in _FILLERS)
    if one != other:
        raise ValueError("The date is incomplete.")
    return one


def _zone(name: str | None, offset: int | None) -> tz.tzoffset | None:
    if name and offset is None:
        raise ValueError("An abbreviation such as CST names several zones.")
    return None if offset is None else tz.tzoffset(None, offset)
