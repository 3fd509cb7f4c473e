"""Takes columns out of many rows. Every pass over the rows runs in C."""

from collections.abc import Callable, Iterable, Sequence
from itertools import repeat
from operator import itemgetter
from typing import Any, TypeVar

T = TypeVar("T")


class Table:
    """Raises TypeError unless the rows are plain dicts.

    Rows that are all as long as the first are taken to have its keys, since that is much faster.
    If they don't, reading all the columns raises KeyError.
    """

    def __init__(self, rows: Sequence[Any], *, ragged: bool) -> None:
        if {*map(type, rows)} - {dict}:
            raise TypeError("A row is not a dict.")
        self.rows = rows
        self._even = bool(rows) and not ragged and sum(map(len, rows)) == len(rows) * len(rows[0])
        self.keys = set(rows[0]) if self._even else set().union(*rows)

    def column(self, key: str) -> Iterable[Any]:
        if self._even:
            return map(itemgetter(key), self.rows)
        return map(dict.get, self.rows, repeat(key))

    def confirm(self, keys: Iterable[str]) -> None:
        """Stands for reading columns whose values nobody needs."""
        for key in keys:
            list(self.column(key))

    def tuples(self, keys: Sequence[str]) -> Iterable[tuple[Any, ...]]:
        if self._even and len(keys) > 1:
            return map(itemgetter(*keys), self.rows)
        return zip(*map(self.column, keys), strict=True) if keys else repeat((), len(self.rows))


def read_table(rows: Sequence[Any], read: Callable[[Table], T]) -> T:
    """What `read` makes of the rows. It must read or confirm every column."""
    try:
        return read(Table(rows, ragged=False))
    except KeyError:
        return read(Table(rows, ragged=True))
