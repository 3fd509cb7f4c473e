"""Dates and times, read a column at a time so that 03/04/2026 is never guessed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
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
_COUNT = re.compile(r"\d{5,13}([.,]\d{1,20})?")
_SERIAL_EPOCH = datetime.fromisoformat("1899-12-30")
# From 1954 and from 1998, into the next century. No number is in both.
_SERIAL_DAYS, _UNIX_SECONDS = range(20_000, 80_000), range(900_000_000, 4_200_000_000)
_OUTVOTE_ONE = 3
# Parsing against two different days shows whether the text left out its day, month or year.
_FILLERS = (datetime.fromisoformat("2000-01-01"), datetime.fromisoformat("2004-03-03"))


def read_dates(
    cells: Iterable[tuple[int, str]],
    *,
    column: str,
    order: DateOrder | None = None,
    check: Check = lambda: None,
) -> dict[str, datetime]:
    """Map each text in `(row number, text)` pairs to its moment, if it is a date.

    A moment is aware only if its text has an offset; a bare date is midnight. Unless `order`
    says so, whether the day or the month comes first is settled by the cells together.
    """
    rows: dict[str, int] = {}
    for number, text in cells:
        if text:
            rows.setdefault(text, number)
    day_first = (order or _settle(rows, column, check)) == "day_first"
    moments = {}
    for text in rows:
        check()
        with suppress(ValueError, ArithmeticError):
            moments[text] = _counted(text) or read_date(text, day_first=day_first)
    return moments


def not_a_date(text: str) -> str:
    """Why a cell that `read_dates` passed over is left out."""
    return f"{quoted(text)} is not a date like 2026-03-04 or 2026-03-04 22:30"


def has_time_of_day(text: str) -> bool:
    """Tells a bare date from midnight, which `read_dates` reads alike."""
    return bool(_TIME_OF_DAY.search(text))


def is_counted(text: str) -> bool:
    """Whether it is a spreadsheet's serial date or a Unix time."""
    return _counted(text) is not None


def _counted(text: str) -> datetime | None:
    if not _COUNT.fullmatch(text):
        return None
    count = float(text.replace(",", "."))
    if int(count) in _SERIAL_DAYS:
        return _SERIAL_EPOCH + timedelta(minutes=round(count * 24 * 60))
    seconds = next((n for n in (count, count / 1000) if int(n) in _UNIX_SECONDS), None)
    return datetime.fromtimestamp(seconds, UTC) if seconds else None


def _settle(rows: dict[str, int], column: str, check: Check) -> DateOrder:
    examples: dict[str, str] = {}
    shown_by: dict[str, set[int]] = {"day_first": set(), "month_first": set(), "either": set()}
    for text, number in rows.items():
        check()
        found = _YEAR_LAST.search(text)
        first, second = (int(found[1]), int(found[3])) if found else (0, 0)
        if first != second and min(first, second) <= 12:
            kind = "day_first" if first > 12 else "month_first" if second > 12 else "either"
            examples.setdefault(kind, f"{quoted(text)} in row {number}")
            shown_by[kind].add(number)
    days, months = len(shown_by["day_first"]), len(shown_by["month_first"])
    is_one_slip = min(days, months) == 1 and max(days, months) >= _OUTVOTE_ONE
    if days and months and not is_one_slip:
        raise TableError(
            f"The column {quoted(column)} mixes date orders: {examples['day_first']} has the "
            f"day first, and {examples['month_first']} the month.",
            code="ambiguous_date",
        )
    if set(examples) == {"either"}:
        raise TableError(
            f"The date {examples['either']} is ambiguous: nothing in the column "
            f"{quoted(column)} shows whether the day or the month comes first. "
            "Write dates like 2026-03-04, or give the date order.",
            code="ambiguous_date",
        )
    return "day_first" if days > months else "month_first"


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
