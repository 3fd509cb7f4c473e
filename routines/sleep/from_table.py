"""Sleep from a table, with a row for each sleep or for each stage."""

from collections import defaultdict
from itertools import islice
from typing import IO
from zoneinfo import ZoneInfo

from holistic.errors import TooLarge
from holistic.tables import LeftOut, read_dates
from holistic.tables.numbers import plain_number
from holistic.tables.rows import Check, checked, quoted
from routines.sleep.columns import SleepColumns
from routines.sleep.layouts import Unit
from routines.sleep.lengths import read_lengths
from routines.sleep.merge_records import MAX_RECORDS, SleepRecord
from routines.sleep.sleep_rows import SleepRow, sleep_rows
from routines.sleep.stages import Stages
from routines.timing.local_time import Span

# Makers round, and some count from a little before the start.
MOST_OVER_MINUTES = 15

Timed = list[tuple[SleepRow, Span, int | None]]
Lengths = dict[tuple[str, Unit], dict[str, float]]


def read_table(
    file: IO[bytes],
    tz: ZoneInfo,
    columns: SleepColumns,
    left_out: LeftOut,
    *,
    name: str = "",
    check: Check = lambda: None,
) -> list[SleepRecord]:
    found = sleep_rows(file, columns, left_out, name=name, check=check)
    rows = list(islice(found, MAX_RECORDS + 1))
    if len(rows) > MAX_RECORDS:
        raise too_many_records()
    if not rows:
        return []
    timed = _with_spans(rows, tz, left_out, check)
    lengths = _lengths(timed, check)
    records, stages = [], Stages()
    for row, span, offset in checked(timed, check):
        if row.stage and not row.lengths:
            stages.add(row.stage, span)
        else:
            asleep, score = _asleep(row, span, lengths, left_out), _score(row, left_out)
            records.append(SleepRecord(span, row.layout.source, asleep, score, row.is_nap, offset))
    layout = rows[0].layout
    if layout.has_whole_stages:
        return records + stages.recordings(layout.source, check)
    return records + stages.records(layout.source, tz, check)


def too_many_records() -> TooLarge:
    return TooLarge(f"The file has more than {MAX_RECORDS:,} sleep records. Split it.")


def _with_spans(rows: list[SleepRow], tz: ZoneInfo, left_out: LeftOut, check: Check) -> Timed:
    cells = ((r.number, text) for r in rows for text in (r.times.start, r.times.end, r.times.date))
    order = rows[0].layout.date_order
    moments = read_dates(cells, column="start and end", order=order, check=check)
    timed = []
    for row in checked(rows, check):
        try:
            span = row.times.span(row.layout, moments, tz)
            timed.append((row, span, row.times.offset_abroad(span, moments, tz)))
        except ValueError as error:
            left_out.add_row(row.place, str(error))
    return timed


def _lengths(timed: Timed, check: Check) -> Lengths:
    cells = defaultdict(list)
    for row, span, _ in checked(timed, check):
        for key, unit, text in row.lengths:
            cells[key, unit].append((text, span.minutes))
    return {column: read_lengths(cells[column], column[1]) for column in checked(cells, check)}


def _asleep(row: SleepRow, span: Span, lengths: Lengths, left_out: LeftOut) -> int:
    """All of the span, unless the row says less."""
    total = 0.0
    for key, unit, text in row.lengths:
        minutes = lengths[key, unit].get(text)
        # Sleep as Android counts the time awake down from 0, and writes -1.0 for no figure.
        if minutes is not None and row.counts_awake:
            minutes = 0 if text == "-1.0" else abs(minutes)
        if (
            minutes is None
            or not 0 <= (total := total + minutes) <= span.minutes + MOST_OVER_MINUTES
        ):
            cause = f"{quoted(text)}, in the column {quoted(key)}, is no length that fits the sleep"
            left_out.add(f"{row.place}: the time asleep", cause)
            return span.minutes
    if row.counts_awake:
        return max(span.minutes - round(total), 0)
    if not total:
        cause = "it is 0, as for a night that was not analysed, so the time in bed counts"
        left_out.add(f"{row.place}: the time asleep", cause)
        return span.minutes
    return min(round(total), span.minutes)


def _score(row: SleepRow, left_out: LeftOut) -> int | None:
    if not row.score:
        return None
    if (number := plain_number(row.score, ".")) and 0 <= float(number) <= 100:
        return round(float(number))
    left_out.add(f"{row.place}: the readiness score", f"{quoted(row.score)} is not from 0 to 100")
    return None
