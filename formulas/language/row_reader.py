"""Reads rows: one at a time, or a great many by grouping those that are equal."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache, partial
from typing import Any

from formulas.language.findings import Fault, InvalidRow, choices, shown
from formulas.language.schema import SeedField
from formulas.language.steps import Computation
from formulas.language.table import Table, read_table
from formulas.language.tree import cut_points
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

# What a fast way of reading raises for rows that are faulty, or that it has no form for.
IRREGULAR = (Fault, TypeError, ValueError, OverflowError)


@dataclass(frozen=True)
class Groups:
    """Rows that the seed can't tell apart are evaluated once, and counted."""

    scopes: dict[Any, dict[str, Any]]
    counts: Mapping[Any, int]
    # Each row's group, in the rows' order. Only a trace or an error needs it.
    keys: Callable[[], Iterable[Any]]


class RowReader:
    def __init__(self, fields: Sequence[SeedField], steps: Sequence[Computation]) -> None:
        self._readers = {field.name: _reader(field) for field in fields}
        self._readers |= {REVIEW_DATE: to_date, AGE_YEARS: to_number}
        self._names = {fold(name): name for name in self._readers}
        self.numeric = {f.name for f in fields if f.type in ("int", "float")} | {AGE_YEARS}
        self.whole = {field.name for field in fields if field.type == "int"}
        self._free_text = {field.name for field in fields if field.type == "string"}
        self.used = {name for step in steps for name in step.uses if name in self._readers}
        self.cuts = {
            name: cut_points((step.tree for step in steps if name in step.uses), name)
            for name in (*self.numeric, REVIEW_DATE)
        }
        self.age_cuts = self.cuts[AGE_YEARS]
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
        grouped = partial(self._group, as_of=as_of)
        try:
            return read_table(rows, grouped)
        except IRREGULAR:
            # Row by row, a fault gets its place.
            clean = [self.read(row, f"{path}[{index}]") for index, row in enumerate(rows)]
            return read_table(clean, grouped)

    def _group(self, table: Table, as_of: date | None) -> Groups:
        names = self.spellings(table)
        for key, name in names.items():
            if name in self.numeric and bool in map(type, table.column(key)):
                raise TypeError("True would be grouped with 1.")
        keys = self.telling(table, names)
        told = [names[key] for key in keys]
        counts, read = Counter(table.tuples(keys)), cache(self._value)
        scopes = {
            values: self.scope(dict(zip(told, map(read, told, values), strict=True)), as_of)
            for values in counts
        }
        return Groups(scopes, counts, partial(table.tuples, keys))

    def spellings(self, table: Table) -> dict[str, str]:
        """The field that each of the table's keys names."""
        names = {key: name for key in table.keys if (name := self._name(key))}
        if len(set(names.values())) < len(names):
            raise TypeError("A field is spelt in two ways.")
        table.confirm(table.keys - names.keys())
        return names

    def telling(self, table: Table, names: Mapping[str, str]) -> list[str]:
        """The keys whose values the steps can tell apart. The others are only checked."""
        told = self.used | {REVIEW_DATE} if AGE_YEARS in self.used else self.used
        for key, name in names.items():
            if name in told:
                continue
            if name in self._free_text and {*map(type, table.column(key))} <= {str, type(None)}:
                continue
            for value in set(table.column(key)):
                self._value(name, value)
        return [key for key, name in names.items() if name in told]

    def has_measures(self, sample: Sequence[Row]) -> bool:
        """Whether these rows have numbers or dates, which may make every row differ."""
        names = {self._name(key) for key in set().union(*sample)}
        return not names.isdisjoint(self.cuts)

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
