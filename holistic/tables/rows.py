"""What every format is read into."""

import re
import unicodedata
from collections.abc import Iterable, Set
from dataclasses import dataclass
from functools import lru_cache

from holistic.errors import Invalid

MAX_COLUMNS = 1_000
MAX_CELL_CHARS = 1_000_000


@dataclass(frozen=True, slots=True)
class Row:
    """Text by `column_key`. `number` is the one that a spreadsheet or editor shows."""

    number: int
    cells: dict[str, str]


class TableError(Invalid):
    def __init__(self, message: str, *, code: str = "unreadable_table") -> None:
        super().__init__({"file": message}, code=code)


@lru_cache(maxsize=2 * MAX_COLUMNS)
def column_key(name: str) -> str:
    """One spelling for a column's name: "Start Time" and "START_TIME" are `start_time`."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", name).strip().casefold())


def column_keys(names: Iterable[str], *, row: int, unique: Set[str] | None = None) -> list[str]:
    """A repeated name is refused. With `unique`, only those are, and other repeats lose theirs."""
    keys = [column_key(name) for name in names]
    if len(keys) > MAX_COLUMNS:
        raise TableError(f"Row {row} has more than {MAX_COLUMNS:,} columns.")
    seen = set()
    for at, key in enumerate(keys):
        if key and key in seen:
            if unique is None or key in unique:
                raise TableError(f"Row {row} names the column {quoted(key)} twice.")
            keys[at] = ""
        seen.add(key)
    return keys


def quoted(text: str) -> str:
    """A cell, short enough for a message."""
    return repr(text if len(text) <= 60 else f"{text[:59]}…")
