"""Evaluates a great many rows whose numbers or dates differ, a batch at a time.

A batch is the rows that agree in everything else. A number or date that is only compared with
constants is on one side of each throughout a batch, and any other is a `Series`.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from itertools import count
from typing import Any

import numpy as np

from formulas.language.evaluation import Contribution, Step, run, term_of
from formulas.language.limits import MAX_DIGITS
from formulas.language.row_reader import Groups, RowReader, required
from formulas.language.series import Array, Column, Disagreement, Series
from formulas.language.steps import Computation
from formulas.language.table import Table
from formulas.language.tree_to_function import Scope
from formulas.language.values import (
    AGE_YEARS,
    REVIEW_DATE,
    Number,
    age_in_years,
    bounded,
    plain,
    to_date,
)

# Smaller batches are slower than their rows one by one.
LEAST_AVERAGE_BATCH = 8

Batch = tuple[Array, Scope]


def read_batches(reader: RowReader, table: Table, as_of: date | None) -> list[Batch]:
    """Raises one of `IRREGULAR` for rows that must be read one by one."""
    names = reader.spellings(table)
    columns = _measures(reader, table, names, as_of)
    others = reader.telling(table, {key: n for key, n in names.items() if n not in columns})
    marks, varying = [_kinds(table, others)], {}
    for name in reader.used & columns.keys():
        column, blank = columns[name]
        marks.append(blank)
        if (cuts := reader.cuts[name]) is None:
            varying[name] = column
        else:
            marks.append(column.bands(cuts))

    parts = _alike(marks)
    if varying:
        _refuse_small(len(table.rows), len(parts))
    batches: list[Batch] = []
    for rows in parts:
        first = reader.scope(reader.read(table.rows[rows[0]], "row"), as_of)
        series = {n: Series(column, rows) for n, column in varying.items() if first[n] is not None}
        batches.append((rows, first | series))
    return batches


def run_batches(
    steps: Sequence[Computation], known: Scope, batches: list[Batch], trace: list[Step] | None
) -> dict[str, Any]:
    """As `run`. A row that can't be computed raises one of `IRREGULAR`, without its place."""
    values = dict(known)
    for step in steps:
        if not step.per_row:
            values = run([step], values, Groups({}, {}, list), trace=trace)
            continue
        terms = list(_terms(step, values, batches))
        total = sum(t.total() if isinstance(t, Series) else t * len(rows) for rows, t in terms)
        values[step.name] = bounded(total)
        if trace is not None:
            added = _contributions(terms)
            trace.append(Step(step.name, step.op, plain(total), list(step.uses), None, added))
    return values


def _terms(
    step: Computation, values: Scope, batches: list[Batch]
) -> Iterator[tuple[Array, Series | Number]]:
    pending = [
        (rows, {name: values[name] if name in values else own[name] for name in step.uses})
        for rows, own in batches
    ]
    size, parts = sum(len(rows) for rows, _ in batches), len(batches)
    while pending:
        rows, scope = pending.pop()
        try:
            yield rows, term_of(step, scope)
        except Disagreement as disagreement:
            parts += 1
            _refuse_small(size, parts)
            for side in map(np.flatnonzero, (disagreement.side, ~disagreement.side)):
                part = {n: v.part(side) if isinstance(v, Series) else v for n, v in scope.items()}
                pending.append((rows[side], part))


def _contributions(terms: list[tuple[Array, Series | Number]]) -> list[Contribution]:
    adds: dict[int, Any] = {}
    for rows, term in terms:
        if isinstance(term, Series):
            adds.update(zip(rows.tolist(), map(plain, term.values()), strict=True))
        else:
            adds.update(dict.fromkeys(rows.tolist(), plain(term)))
    return [Contribution(row, adds[row]) for row in sorted(adds) if adds[row]]


def _measures(
    reader: RowReader, table: Table, names: Mapping[str, str], as_of: date | None
) -> dict[str, tuple[Column, Array]]:
    """The columns of numbers and dates, each with where it is null."""
    columns = {}
    for key, name in names.items():
        if name == REVIEW_DATE:
            columns[name] = _dates(list(table.column(key)))
        elif name in reader.numeric:
            columns[name] = _numbers(list(table.column(key)), whole=name in reader.whole)
    if AGE_YEARS in reader.used and REVIEW_DATE in columns:
        if AGE_YEARS in columns:
            raise ValueError("Some ages are given, and some may have to be counted.")
        days, blank = columns[REVIEW_DATE]
        columns[AGE_YEARS] = _ages(days, required(as_of)), blank
    return columns


def _kinds(table: Table, keys: Sequence[str]) -> Array:
    """A number for each row, the same where the values under `keys` are."""
    if not keys:
        return np.zeros(len(table.rows), bool)
    numbers: Mapping[Any, int] = defaultdict(count().__next__)
    values = table.tuples(keys) if len(keys) > 1 else table.column(keys[0])
    return np.fromiter(map(numbers.__getitem__, values), np.intp, len(table.rows))


def _alike(marks: Sequence[Array]) -> list[Array]:
    """The rows, parted by all of their marks."""
    small = [mark.astype(np.min_scalar_type(mark.max())) for mark in marks]  # These sort fastest.
    order = np.lexsort(small)
    changes = np.any([np.diff(mark[order]) for mark in small], axis=0)
    return np.split(order, np.flatnonzero(changes) + 1)


def _refuse_small(rows: int, batches: int) -> None:
    if rows < batches * LEAST_AVERAGE_BATCH:
        raise ValueError("The rows differ in too many ways.")


def _numbers(given: list[Any], *, whole: bool) -> tuple[Column, Array]:
    if {*map(type, given)} - {int, float, type(None)}:
        raise TypeError("A number is written as something else.")
    keys = np.fromiter(given, float, len(given))
    blank = np.isnan(keys)
    if blank.any() and blank.sum() != given.count(None):
        raise ValueError("NaN is no number.")
    keys[blank] = 0
    # Within these sizes a float holds any whole number, and is never too fine.
    sizes = abs(keys)
    if sizes.max() >= 2**53 or ((sizes > 0) & (sizes <= 10.0**-MAX_DIGITS)).any():
        raise ValueError("A number is very large or very small.")
    integers = keys.astype(np.int64)
    if (integers == keys).all():
        return Column(keys, _as_written, (integers, 1)), blank
    if whole:
        raise ValueError("A number is not whole.")
    return Column(keys, _as_written), blank


def _as_written(key: float) -> Decimal:
    return Decimal(float.__repr__(key))


def _dates(given: list[Any]) -> tuple[Column, Array]:
    kinds, blank = {*map(type, given)}, np.zeros(len(given), bool)
    if type(None) in kinds:
        blank = np.array([day is None for day in given])
        given = [day for day in given if day is not None]
    days = map(datetime.fromisoformat, given) if str in kinds else given
    present = np.fromiter(map(date.toordinal, days), np.int64, len(given))
    for end in (present.min(), present.max()):
        to_date(date.fromordinal(end))
    keys = np.full(len(blank), present[0])
    keys[~blank] = present
    return Column(keys, date.fromordinal), blank


def _ages(days: Column, as_of: date) -> Column:
    return Column(-days.keys, lambda key: age_in_years(date.fromordinal(-key), as_of))
