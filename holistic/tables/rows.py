"""What every format is read into."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Set
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TypeVar

from holistic.errors import Invalid

MAX_ROWS = 1_000_000
MAX_COLUMNS = 1_000
MAX_NAME_CHARS = 2_000
MAX_CELL_CHARS = 1_000_000
MAX_ROW_CHARS = 2_000_000

# Called many times a second, whatever is being read or skipped. It stops the work by raising.
Check = Callable[[], object]
Item = TypeVar("Item")


NO_VALUE = {"", "n/a", "#n/a", "na", "none", "null", "nan", "-", "--", "\u2013", "\u2014"}


class Number(str):
    """A cell that the file stores as a number, so that its point is a decimal one."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class Table:
    sheet: str = ""
    """Only where a workbook has several tables."""
    separator: str = ""
    names: dict[str, str] = field(default_factory=dict)
    """By key, as the header spells them."""

    def place(self, number: int, kind: str = "Row") -> str:
        return f"{kind} {number} of “{self.sheet}”" if self.sheet else f"{kind} {number}"

    @property
    def decimal_mark(self) -> str:
        """The likelier one. Spreadsheets separate by semicolons where it is a comma."""
        return "," if self.separator == ";" else "."


@dataclass(frozen=True, slots=True)
class Row:
    """Text by `column_key`. `number` is the one that a spreadsheet or editor shows."""

    number: int
    cells: dict[str, str]
    table: Table

    @property
    def place(self) -> str:
        return self.table.place(self.number)


class TableError(Invalid):
    def __init__(self, message: str, *, code: str = "unreadable_table") -> None:
        super().__init__({"file": message}, code=code)


def too_long(what: str) -> TableError:
    return TableError(
        f"{what} is too long: a row holds {MAX_ROW_CHARS:,} characters, "
        f"and a cell {MAX_CELL_CHARS:,}."
    )


def too_wide(row: int) -> TableError:
    return TableError(f"Row {row} has more than {MAX_COLUMNS:,} columns.")


def too_many_rows() -> TableError:
    return TableError(f"The file has more than {MAX_ROWS:,} rows. Split it.")


@lru_cache(maxsize=2 * MAX_COLUMNS)
def column_key(name: str) -> str:
    """One spelling for a column's name: "Start Time" and "START_TIME" are `start_time`."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", name).strip().casefold())


def column_keys(names: Collection[str], *, row: int, unique: Set[str] | None = None) -> list[str]:
    """A repeated name is refused. With `unique`, only those are, and other repeats lose theirs."""
    if len(names) > MAX_COLUMNS:
        raise too_wide(row)
    if max(map(len, names), default=0) > MAX_NAME_CHARS:
        raise TableError(f"Row {row} has a column name of over {MAX_NAME_CHARS:,} characters.")
    keys = [column_key(name) for name in names]
    seen = set()
    for at, key in enumerate(keys):
        if key and key in seen:
            if unique is None or key in unique:
                raise TableError(f"Row {row} names the column {quoted(key)} twice.")
            keys[at] = ""
        seen.add(key)
    return keys


def checked(items: Iterable[Item], check: Check) -> Iterator[Item]:
    for item in items:
        check()
        yield item


def quoted(text: str) -> str:
    """A cell, short enough for a message."""
    return repr(text if len(text) <= 60 else f"{text[:59]}…")
