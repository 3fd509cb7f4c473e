"""Reads rows: one at a time, or a great many by grouping those that are equal."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache, partial
from itertools import pairwise, repeat
from typing import Any

from .findings import Fault, InvalidRow, choices, shown
from .schema import SeedField
from .steps import Computation
from .tree import cut_points
from .values import (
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


class RowReader:
    def __init__(self, fields: Sequence[SeedField], steps: Sequence[Computation]) -> None:
        self._readers = {field.name: _reader(field) for field in fields}
        self._readers |= {REVIEW_DATE: to_date, AGE_YEARS: to_number}
        self._names = {fold(name): name for name in self._readers}
        self._numeric = {f.name for f in fields if f.type in ("int", "float")} | {AGE_YEARS}
        self._free_text = {field.name for field in fields if field.type == "string"}
        self.used = {name for step in steps for name in step.uses if name in self._readers}
        trees = {name: [s.tree for s in steps if name in s.uses] for name in self._numeric}
        fractional = [AGE_YEARS, *(field.name for field in fields if field.type == "float")]
        self._cuts = {name: cut_points(trees[name], name) for name in fractional}
        self.age_cuts = self._cuts[AGE_YEARS]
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
        try:
            return self._by_columns(rows, as_of)
        except (Fault, TypeError, OverflowError):
            # Something is faulty or irregular. Row by row, the fault gets its place.
            clean = [self.read(row, f"{path}[{index}]") for index, row in enumerate(rows)]
            return self._by_columns(clean, as_of)

    def _by_columns(self, rows: Sequence[Any], as_of: date | None) -> Groups:
        """Every pass over the rows here runs in C; Python sees only the distinct values."""
        columns = {}
        for key, name in self._spellings(rows).items():
            column = list(map(dict.get, rows, repeat(key)))
            if name in self._numeric and bool in map(type, column):
                raise TypeError("True would be grouped with 1.")
            if (cuts := self._cuts.get(name)) is not None:
                column = _banded_numbers(column, cuts)
            if name == REVIEW_DATE and AGE_YEARS in self.used and name not in self.used:
                columns[name] = self._banded(column, as_of)
            elif name in self.used:
                columns[name] = column
            elif name not in self._free_text or {*map(type, column)} - {str, type(None)}:
                for value in set(column):
                    self._value(name, value)

        def keys() -> Iterator[tuple[Any, ...]]:
            return zip(*columns.values(), strict=True) if columns else repeat((), len(rows))

        counts, read = Counter(keys()), cache(self._value)
        scopes = {
            key: self.scope(dict(zip(columns, map(read, columns, key), strict=True)), as_of)
            for key in counts
        }
        return Groups(scopes, counts, keys)

    def _spellings(self, rows: Sequence[Any]) -> dict[str, str]:
        if {*map(type, rows)} - {dict}:
            raise TypeError("A row is not a dict.")
        names = {key: name for key in set().union(*rows) if (name := self._name(key))}
        if len(set(names.values())) < len(names):
            raise TypeError("A field is spelt in two ways.")
        return names

    def _banded(self, column: list[Any], as_of: date | None) -> list[Any]:
        """If age is only compared with constants, one date can stand for its whole band."""
        if self.age_cuts is None:
            return column
        days = {given: self._value(REVIEW_DATE, given) for given in set(column)}
        ordered = sorted(filter(None, set(days.values())), reverse=True)
        stand_in: dict[date | None, date | None] = {None: None}
        edges = {0, len(ordered)}
        for cut in self.age_cuts if ordered else ():
            age = partial(age_in_years, as_of=required(as_of))
            edges |= {bisect_left(ordered, cut, key=age), bisect_right(ordered, cut, key=age)}
        for start, end in pairwise(sorted(edges)):
            stand_in |= dict.fromkeys(ordered[start:end], ordered[start])
        return list(map({given: stand_in[day] for given, day in days.items()}.get, column))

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


def _banded_numbers(column: list[Any], cuts: Sequence[Number]) -> list[Any]:
    """If a number is only compared with constants, one value can stand for its whole band."""
    if {*map(type, column)} - {int, float, type(None)}:
        return column
    # Within this size, floats and whole numbers are in the order of their written forms.
    if not sum(map(abs, filter(None, column))) < 2**53:
        return column
    edges = sorted(e for cut in map(float, cuts) for e in (cut, math.nextafter(cut, math.inf)))
    bands = [None if n is None else bisect_right(edges, n) for n in column]
    return list(map(dict(zip(bands, column, strict=True)).get, bands))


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
