"""Checks rows against a seed's fields, and groups those that the seed treats alike."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import repeat
from typing import Any

from formulas.language.findings import Fault, InvalidRow, choices, shown
from formulas.language.schema import SeedField
from formulas.language.steps import Computation
from formulas.language.tree import cut_points, position_among
from formulas.language.values import (
    AGE_YEARS,
    REVIEW_DATE,
    Number,
    age_in_years,
    fold,
    to_date,
    to_flag,
    to_number,
    to_text,
)

Row = Mapping[str, Any]
Reader = Callable[[Any], Any]


@dataclass(frozen=True)
class Groups:
    """Rows that the seed can't tell apart are evaluated once, and counted."""

    scopes: dict[Any, dict[str, Any]]
    counts: Mapping[Any, int]
    # Each row's group, in the rows' order. Only a trace or an error needs it.
    keys: Callable[[], Iterable[Any]]


@dataclass
class Column:
    """One field's cells as they were given, and the value that each distinct cell stands for."""

    cells: list[Any]
    values: dict[Any, Any]


class RowReader:
    def __init__(self, fields: Sequence[SeedField], steps: Sequence[Computation]) -> None:
        self._readers = {field.name: _reader(field) for field in fields}
        self._readers |= {REVIEW_DATE: to_date, AGE_YEARS: to_number}
        self._names = {fold(name): name for name in self._readers}
        self.used = {name for step in steps for name in step.uses if name in self._readers}
        self.age_cuts = cut_points((s.tree for s in steps if AGE_YEARS in s.uses), AGE_YEARS)
        self._needed = self.used | {REVIEW_DATE} if AGE_YEARS in self.used else self.used
        self._blank = dict.fromkeys(self.used)

    def read(self, raw: Row, path: str) -> dict[str, Any]:
        """The row under the seed's own names and labels, without its blanks."""
        if not isinstance(raw, Mapping):
            raise InvalidRow({path: "A row must be a JSON object."})
        row: dict[str, Any] = {}
        for key, given in raw.items():
            try:
                name = self._name(key)
                value = None if name is None else self._value(name, given)
                if name and value is not None and row.setdefault(name, value) != value:
                    raise Fault("duplicate_name", f"{name} is given twice.")
            except Fault as fault:
                raise InvalidRow({f"{path}.{str(key)[:200]}": fault.message}) from None
        return row

    def scope(self, row: Row, as_of: date | None) -> dict[str, Any]:
        """What an expression sees of a row that has been read."""
        scope = self._blank | {name: value for name, value in row.items() if name in self.used}
        if AGE_YEARS in self.used and scope[AGE_YEARS] is None and row.get(REVIEW_DATE):
            scope[AGE_YEARS] = age_in_years(row[REVIEW_DATE], required(as_of))
        return scope

    def group(self, rows: Sequence[Row], as_of: date | None, path: str) -> Groups:
        """Raises `InvalidRow` for the first faulty row."""
        try:
            columns = self._columns(rows)
        except (Fault, TypeError):
            # Reading row by row names a fault's place, and gives untidy rows one spelling.
            tidy = [self.read(row, f"{path}[{index}]") for index, row in enumerate(rows)]
            columns = self._columns(tidy)
        if REVIEW_DATE in columns and as_of:
            self._merge_like_ages(columns[REVIEW_DATE], as_of)

        def keys() -> Iterable[tuple[Any, ...]]:
            cells = [column.cells for column in columns.values()]
            return zip(*cells, strict=True) if cells else repeat((), len(rows))

        counts, scopes = Counter(keys()), {}
        for key in counts:
            row = {name: columns[name].values[c] for name, c in zip(columns, key, strict=True)}
            scopes[key] = self.scope(row, as_of)
        return Groups(scopes, counts, keys)

    def _columns(self, rows: Sequence[Any]) -> dict[str, Column]:
        """Checks each distinct cell once, and returns the columns that the steps need."""
        if {*map(type, rows)} - {dict}:
            raise TypeError("A row is not a dict.")
        columns: dict[str, Column] = {}
        for key in set().union(*rows):
            if name := self._name(key):
                cells = list(map(dict.get, rows, repeat(key)))
                values = {cell: self._value(name, cell) for cell in set(cells)}
                if name in columns:
                    raise TypeError("A field is spelt in two ways.")
                if (0 in values or 1 in values) and _mixes_flags_and_numbers(cells):
                    raise TypeError("Python would take True for 1.")
                columns[name] = Column(cells, values)
        return {name: column for name, column in columns.items() if name in self._needed}

    def _merge_like_ages(self, dates: Column, as_of: date) -> None:
        """If ages are only compared with constants, one date can stand for each range of ages."""
        if self.age_cuts is None or REVIEW_DATE in self.used:
            return
        first: dict[object, Any] = {}
        stand_in = {}
        for cell, day in dates.values.items():
            age_range = day and position_among(self.age_cuts, age_in_years(day, as_of))
            stand_in[cell] = first.setdefault(age_range, cell)
        dates.cells = [stand_in[cell] for cell in dates.cells]

    def _name(self, key: object) -> str | None:
        name = self._names.get(fold(str(key)))
        if name is None and not str(key).startswith("_"):
            offer = choices(str(key), self._readers)
            raise Fault("unknown_name", f"The seed has no such field. {offer}")
        return name

    def _value(self, name: str, given: Any) -> Any:
        if given is None or (isinstance(given, str) and not given.strip()):
            return None
        return self._readers[name](given)


def required(as_of: date | None) -> date:
    if as_of is None:
        raise InvalidRow({"as_of": "AGE_YEARS needs a date to count from."})
    return as_of


def _mixes_flags_and_numbers(cells: list[Any]) -> bool:
    types = set(map(type, cells))
    return bool in types and not types <= {bool, str, type(None)}


def _reader(field: SeedField) -> Reader:
    labels = {fold(label): label for label in field.values}

    def to_label(value: Any) -> str:
        text = to_text(value)
        if fold(text) not in labels:
            offer = choices(text, field.values)
            raise Fault("unknown_value", f"{field.name} has no value {shown(text)}. {offer}")
        return labels[fold(text)]

    readers: dict[str, Reader] = {"enum": to_label, "string": to_text, "bool": to_flag}
    return (readers | {"int": _to_whole, "float": to_number})[field.type]


def _to_whole(value: Any) -> Number:
    number = to_number(value)
    if number.denominator != 1:
        raise Fault("type_error", f"{shown(value)} is not a whole number.")
    return number
