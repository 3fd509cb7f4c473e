"""Sleep from a table with a row a sleep: Fitbit's and Oura's exports, and plain files."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import islice, takewhile
from typing import IO
from zoneinfo import ZoneInfo

from holistic.errors import Invalid, TooLarge
from holistic.tables import has_time_of_day, read_dates, read_rows
from holistic.tables.dates import MAX_DATE_CHARS, DateOrder
from holistic.tables.rows import Check, Row, TableError, checked, quoted
from routines.sleep.merge_records import MAX_RECORDS, Record, sleep_span

STARTS = (
    "bedtime_start",
    "start_time",
    "starttime",
    "start",
    "sleep_start",
    "starts_at",
    "start_date",
    "sleep_onset",
    "bedtime",
    "bed_time",
    "from",
)
ENDS = (
    "bedtime_end",
    "end_time",
    "endtime",
    "end",
    "sleep_end",
    "ends_at",
    "end_date",
    "wake_onset",
    "wake_time",
    "wake",
    "to",
)
MINUTES_ASLEEP = ("minutes_asleep", "minutesasleep")
# In other makers' files these names may count hours.
OURA_SECONDS_ASLEEP = ("total_sleep_duration", "total_sleep_time")
SCORE = "readiness_score"
# A column that only one maker's export has.
MAKERS = {
    "bedtime_start": "oura",
    "number_of_awakenings": "fitbit",
    "dateofsleep": "fitbit",
    "minutes_in_sleep_period": "fitbit",
}
# Oura keeps periods that the wearer removed or said were not sleep.
NOT_SLEEP = {"deleted", "rest"}

_COLUMNS = {*STARTS, *ENDS, *MINUTES_ASLEEP, *OURA_SECONDS_ASLEEP, *MAKERS, SCORE}
_NO_FIGURE = {"", "n/a", "na", "none", "null", "nan", "-"}


@dataclass(frozen=True, slots=True)
class _SleepRow:
    row: int
    start: str
    end: str
    source: str
    minutes_asleep: float | None
    score: float | None


def read_table(
    file: IO[bytes],
    tz: ZoneInfo,
    *,
    name: str = "",
    date_order: DateOrder | None = None,
    check: Check = lambda: None,
) -> list[Record]:
    rows = takewhile(_is_before_food_log, read_rows(file, expect=_COLUMNS, name=name, check=check))
    try:
        sleeps = list(islice(filter(None, map(_sleep_row, rows)), MAX_RECORDS + 1))
    except TableError as error:
        if error.code != "missing_column":
            raise
        cause = "No row names a “start” and an “end” column, so this is not a sleep file."
        raise TableError(cause, code=error.code) from None
    if len(sleeps) > MAX_RECORDS:
        raise TooLarge(f"The file has more than {MAX_RECORDS:,} sleep records. Split it.")
    cells = [(sleep.row, text) for sleep in sleeps for text in (sleep.start, sleep.end)]
    moments = read_dates(cells, column="start and end", order=date_order, check=check)
    return [_record(sleep, moments, tz) for sleep in checked(sleeps, check)]


def _is_before_food_log(row: Row) -> bool:
    """Fitbit's export of everything goes on to the meals, below the sleep."""
    return not row.cells.get("start_time", "").casefold().startswith("food log")


def _sleep_row(row: Row) -> _SleepRow | None:
    cells = row.cells
    start, end = (next((cells[c] for c in names if c in cells), None) for names in (STARTS, ENDS))
    if start is None or end is None:
        missing = "start" if start is None else "end"
        raise _fault(row.number, f"There is no “{missing}” column, so this is not a sleep file.")
    if cells.get("type", "").casefold() in NOT_SLEEP or not (start or end):
        return None
    for column, text in (("start", start), ("end", end)):
        if not text:
            raise _fault(row.number, f"The {column} is empty.")
    score = _figure(row, [SCORE]) if SCORE in cells else _nested_score(row)
    if score is not None and score > 100:
        raise _fault(row.number, f"The readiness score, {score:g}, is above 100.")
    source = next((maker for column, maker in MAKERS.items() if column in cells), "file")
    seconds = _figure(row, OURA_SECONDS_ASLEEP) if source == "oura" else None
    minutes = _figure(row, MINUTES_ASLEEP) if seconds is None else seconds / 60
    # Enough of a long cell to refuse it by, since every row is held until the dates are read.
    start, end = start[: MAX_DATE_CHARS + 1], end[: MAX_DATE_CHARS + 1]
    return _SleepRow(row.number, start, end, source, minutes, score)


def _nested_score(row: Row) -> float | None:
    """Oura's API and newer exports keep the score in a `readiness` object."""
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        score = str(json.loads(row.cells["readiness"])["score"])
        return _figure(Row(row.number, {SCORE: score}), [SCORE])
    return None


def _figure(row: Row, names: Sequence[str]) -> float | None:
    """These columns hold whole numbers, so a mark before three digits groups thousands."""
    column = next((name for name in names if name in row.cells), "")
    text = row.cells.get(column, "")
    if text.casefold() in _NO_FIGURE:
        return None
    digits = re.sub(r"[\s,.'\u2019](?=\d{3}(?![\deE]))", "", text).replace(",", ".")
    if not re.fullmatch(r"\d{1,9}(\.\d*)?([eE]\+?0?\d)?", digits):
        raise _fault(row.number, f"{quoted(text)}, in the column {column}, is not a number.")
    return float(digits)


def _record(sleep: _SleepRow, moments: dict[str, datetime], tz: ZoneInfo) -> Record:
    for text in (sleep.start, sleep.end):
        if not has_time_of_day(text):
            raise _fault(sleep.row, f"{quoted(text)} has no time of day.")
    try:
        span = sleep_span(moments[sleep.start], moments[sleep.end], tz)
    except ValueError as error:
        raise _fault(sleep.row, str(error)) from None
    asleep = (
        None if sleep.minutes_asleep is None else min(round(sleep.minutes_asleep), span.minutes)
    )
    return Record(span, sleep.source, asleep, None if sleep.score is None else round(sleep.score))


def _fault(row: int, cause: str) -> Invalid:
    return Invalid({"file": f"Row {row}: {cause}"})
