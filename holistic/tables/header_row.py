"""What CSV and XLSX share: a grid of cells, with a header somewhere near the top."""

from collections.abc import Iterable, Iterator, Set
from itertools import islice, takewhile
from typing import NamedTuple

from holistic.tables.rows import (
    MAX_COLUMNS,
    MAX_NAME_CHARS,
    Row,
    TableError,
    column_key,
    column_keys,
    quoted,
)

HEADER_SEARCH_ROWS = 200
MAX_WIDTH = 16_384  # A spreadsheet's last column.


class GridRow(NamedTuple):
    """Only the cells that hold something, by position. `width` counts the empty ones too."""

    number: int
    cells: dict[int, str]
    width: int


class Wanted(NamedTuple):
    """The keys that mark the header, and whether the caller reads other columns too."""

    keys: Set[str]
    every_column: bool

    def fit(self, row: GridRow) -> tuple[int, int]:
        """How much a row looks like the header: the names it has, then how many cells."""
        names = {column_key(cell) for cell in row.cells.values() if len(cell) <= MAX_NAME_CHARS}
        return len(names & self.keys), len(row.cells)


def find_header(grid: Iterable[GridRow], wanted: Wanted) -> GridRow:
    """The row near the top that fits best. It has no cells if none there has any."""
    top = takewhile(lambda row: row.number <= HEADER_SEARCH_ROWS, grid)
    return max(top, key=wanted.fit, default=GridRow(0, {}, 0))


def below_header(header: GridRow, grid: Iterable[GridRow], wanted: Wanted) -> Iterator[Row]:
    """`grid` starts again from the top, so that only one row is ever held."""
    _require_names(header, wanted)
    unique = None if wanted.every_column else wanted.keys
    named = column_keys(header.cells.values(), row=header.number, unique=unique)
    keys = {at: key for at, key in zip(header.cells, named, strict=True) if key}
    blank = dict.fromkeys(keys.values(), "")
    for number, cells, _ in grid:
        if number <= header.number:
            continue
        if max(cells, default=0) >= header.width:
            raise TableError(
                f"Row {number} has more cells than the header. "
                "Name every column, and quote text that holds the separator."
            )
        filled = {keys[at]: cell for at, cell in cells.items() if at in keys}
        yield Row(number, blank | filled if filled else {})


def too_wide(row: int) -> TableError:
    return TableError(f"Row {row} has more than {MAX_COLUMNS:,} columns.")


def _require_names(header: GridRow, wanted: Wanted) -> None:
    if not header.cells:
        raise TableError(f"The file is empty, or its first {HEADER_SEARCH_ROWS} rows are.")
    if not wanted.fit(header)[0]:
        names = " or ".join(map(quoted, sorted(wanted.keys)))
        found = ", ".join(map(quoted, islice(header.cells.values(), 20)))
        raise TableError(
            f"No column is named {names}. Row {header.number} has: {found}.", code="missing_column"
        )
