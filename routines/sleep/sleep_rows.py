"""The few cells of each row that matter, kept until their columns have been read whole."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import IO

from holistic.tables import LeftOut, Row, TableError, column_key, read_rows
from holistic.tables.dates import MAX_DATE_CHARS
from holistic.tables.header_row import MissingColumn
from holistic.tables.rows import NO_VALUE, Check, Number, quoted
from routines.sleep.columns import SleepColumns, first_of
from routines.sleep.layouts import (
    INSIDE,
    NAP_TYPES,
    NAP_WORDS,
    RAGGED,
    ExportLayout,
    Unit,
    stage_named,
)
from routines.sleep.row_times import RowTimes, clock_in

MOST_LISTED_NAPS = 50
_ONLY_STAGES = ("stage", "sleep_stage")


@dataclass(frozen=True, slots=True)
class SleepRow:
    number: int
    place: str
    layout: ExportLayout
    times: RowTimes
    lengths: tuple[tuple[str, Unit, str], ...]
    """Each with its column's key and unit. They add up to the time asleep, or else awake."""
    counts_awake: bool
    score: str
    stage: str
    is_nap: bool


def sleep_rows(
    file: IO[bytes], columns: SleepColumns, left_out: LeftOut, *, name: str, check: Check
) -> Iterator[SleepRow]:
    rows = read_rows(file, columns.wanted, left_out, name=name, check=check)
    keys: set[str] = set()
    layout, has_layout = None, False
    try:
        for row in takewhile(_is_before_food_log, rows):
            if row.cells.keys() != keys:
                layout = columns.layout_of(keys := set(row.cells))
            if layout is None:
                left_out.add_row(row.place, "it has no start or end")
                continue
            if not has_layout:
                has_layout = True
                _require_named(columns, row)
            yield from _sleeps_in(row, layout, left_out)
    except MissingColumn as error:
        raise _not_sleep(error.found) from None
    if keys and not has_layout:
        raise _not_sleep(_found(sorted(keys)))


def _is_before_food_log(row: Row) -> bool:
    """Fitbit's export of everything goes on to the meals, below the sleep."""
    return not row.cells.get("start_time", "").casefold().startswith("food log")


def _require_named(columns: SleepColumns, row: Row) -> None:
    for name in columns.named:
        if column_key(name) not in row.cells:
            cause = f"No column is named {quoted(name)}. {_found(list(row.cells))}"
            raise TableError(cause, code="missing_column")


def _found(keys: list[str]) -> str:
    return f"The file has: {', '.join(map(quoted, keys[:20]))}."


def _not_sleep(found: str) -> TableError:
    cause = f"No row names a “start” and an “end” column. {found}"
    return TableError(f"{cause} If it holds sleep, say which they are.", code="missing_column")


def _sleeps_in(row: Row, layout: ExportLayout, left_out: LeftOut) -> Iterator[SleepRow]:
    naps = [_sleep_row(nap, layout, is_nap=True) for nap in _listed_naps(row, layout)]
    yield from naps
    sleep = _sleep_row(row, layout)
    if not (sleep.times.start or sleep.times.end) and (naps or not RAGGED.isdisjoint(row.cells)):
        return
    for column, words in layout.not_sleep.items():
        if (word := row.cells.get(column, "")).casefold() in words:
            left_out.add_row(row.place, f"the file marks it as {quoted(word)}")
            return
    named = _cell(row, first_of(_ONLY_STAGES, row.cells.keys()))
    if named and not sleep.stage and named.casefold() != "sleep":
        left_out.add_row(row.place, f"{quoted(named)} is not a known stage of sleep")
    else:
        yield sleep


def _listed_naps(row: Row, layout: ExportLayout) -> list[Row]:
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return [
            Row(row.number, {column_key(k): str(v) for k, v in nap.items()}, row.table)
            for nap in islice(json.loads(row.cells[layout.nap_list]), MOST_LISTED_NAPS)
        ]
    return []


def _sleep_row(row: Row, layout: ExportLayout, *, is_nap: bool = False) -> SleepRow:
    keys = row.cells.keys()

    def first(names: tuple[str, ...]) -> str:
        return _cell(row, first_of(names, keys))

    def lengths(units: Mapping[str, Unit]) -> tuple[tuple[str, Unit, str], ...]:
        present = (key for key in units if key in keys or INSIDE in key)
        return tuple((key, units[key], text) for key in present if (text := _cell(row, key)))

    start, end = first(layout.start), first(layout.end)
    if "start_date" in keys and "end_date" in keys and clock_in(start) and clock_in(end):
        start, end = f"{first(('start_date',))} {start}", f"{first(('end_date',))} {end}"
    asleep = lengths(layout.asleep)[:1] or lengths(layout.stages)
    awake = lengths(layout.awake)[:1]
    if awake and _is_zero(asleep) and not _is_zero(awake):
        asleep = ()
    return SleepRow(
        row.number,
        row.place,
        layout,
        RowTimes(start, end, first(layout.date) if clock_in(start) else "", first(layout.zone)),
        lengths=asleep or awake,
        counts_awake=not asleep,
        score=first(layout.score),
        stage=stage_named(first(layout.stage)),
        is_nap=is_nap
        or first(layout.nap).casefold() in NAP_WORDS
        or first(("type",)).casefold() in NAP_TYPES,
    )


def _is_zero(lengths: tuple[tuple[str, Unit, str], ...]) -> bool:
    return not any(text.strip("0.,:") for _, _, text in lengths)


def _cell(row: Row, key: str) -> str:
    """Enough of a long cell to refuse it by, since every row is held."""
    column, *path = key.split(INSIDE)
    text = row.cells.get(key) or row.cells.get(column, "")
    if text and path and key not in row.cells:
        try:
            value = json.loads(text)
            for step in path:
                value = value[step]
        except (ValueError, LookupError, TypeError, RecursionError):
            return ""
        text = Number(value) if str(value).replace(".", "", 1).isdecimal() else str(value)
    if len(text) > MAX_DATE_CHARS:
        return text[: MAX_DATE_CHARS + 1]
    return "" if text.casefold() in NO_VALUE else text
