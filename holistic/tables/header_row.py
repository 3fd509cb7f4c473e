"""What CSV and XLSX share: a grid of cells, with a header somewhere near the top."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Set
from itertools import islice, takewhile
from typing import NamedTuple

from holistic.tables.left_out import LeftOut
from holistic.tables.rows import (
    MAX_COLUMNS,
    MAX_NAME_CHARS,
    Row,
    Table,
    TableError,
    column_key,
    column_keys,
    quoted,
)

HEADER_SEARCH_ROWS = 200
GUESSING_ROWS = 20
MAX_WIDTH = 16_384  # A spreadsheet's last column.


class GridRow(NamedTuple):
    """Only the cells that hold something, by position. `width` counts the empty ones too."""

    number: int
    cells: dict[int, str]
    width: int
    fault: str = ""


class Wanted(NamedTuple):
    """What marks the header, and how much of the table the caller reads."""

    keys: Set[str]
    suffice: Callable[[Set[str]], object] = bool
    """Whether a header with these of the keys heads a table that the caller can use."""
    every_column: bool = False
    ragged: Set[str] = frozenset()
    """Keys that mark a table whose rows may run past its header."""
    may_guess: bool = False
    """Where no header suffices, go by the shape of the first rows."""

    def names_in(self, row: GridRow) -> set[str]:
        names = (column_key(cell) for cell in row.cells.values() if len(cell) <= MAX_NAME_CHARS)
        return {name for name in names if name in self.keys}

    def fit(self, row: GridRow) -> tuple[bool, int, int]:
        """How much a row looks like the header. A title may have one name, but has few cells."""
        names = self.names_in(row)
        return bool(self.suffice(names)), len(names), len(row.cells) if len(names) < 2 else 0


NO_ROW = GridRow(0, {}, 0)


def find_header(grid: Iterable[GridRow], wanted: Wanted) -> GridRow:
    """The first row near the top that fits best. It has no cells if none there has any."""
    top = takewhile(lambda row: row.number <= HEADER_SEARCH_ROWS, grid)
    return max(top, key=wanted.fit, default=NO_ROW)


def guess_header(grid: Iterable[GridRow]) -> tuple[int, GridRow]:
    """The first row that is as full as most are, and how many of several cells are as wide."""
    rows = [row for row in islice(grid, GUESSING_ROWS) if row.cells]
    sizes = Counter(len(row.cells) for row in rows)
    usual = max(sizes, key=lambda size: (sizes[size], size), default=0)
    header = next((row for row in rows if len(row.cells) >= usual), NO_ROW)
    return sum(row.width == header.width > 1 for row in rows), header


def below_header(
    header: GridRow, grid: Iterable[GridRow], wanted: Wanted, table: Table, left_out: LeftOut
) -> Iterator[Row]:
    """`grid` starts again from the top, so that only one row is ever held."""
    _require_names(header, wanted)
    keys = _keys(header, wanted)
    table.names.update({key: header.cells[at].strip() for at, key in keys.items()})
    blank = dict.fromkeys(keys.values(), "")
    marks = {at: header.cells[at] for at, key in keys.items() if key in wanted.keys}.items()
    is_again = (header.cells.items() if wanted.every_column else marks) or header.cells.items()
    # In a workbook, a cell beside the table can't have pushed the others out of place.
    may_overrun = not table.separator or not wanted.ragged.isdisjoint(blank)
    unnamed: set[int] = set()
    for number, cells, _, fault in grid:
        if number <= header.number or is_again <= cells.items():
            continue
        if not may_overrun and max(cells, default=0) >= header.width:
            fault = "it has more cells than the header. Quote text that holds the separator"
        if fault:
            left_out.add_row(table.place(number), fault)
            continue
        if wanted.every_column:
            for at in sorted(cells.keys() - keys.keys() - unnamed):
                unnamed.add(at)
                left_out.add(table.place(at + 1, "Column"), "it has no name")
        filled = {keys[at]: cell for at, cell in cells.items() if at in keys}
        yield Row(number, blank | filled if filled else {}, table)


def _keys(header: GridRow, wanted: Wanted) -> dict[int, str]:
    names = header.cells
    if not wanted.ragged.isdisjoint(wanted.names_in(header)):
        names = dict(islice(names.items(), MAX_COLUMNS))
    unique = None if wanted.every_column else wanted.keys
    keys = column_keys(names.values(), row=header.number, unique=unique)
    return {at: key for at, key in zip(names, keys, strict=True) if key}


def _require_names(header: GridRow, wanted: Wanted) -> None:
    if not header.cells:
        raise TableError(f"The file is empty, or its first {HEADER_SEARCH_ROWS} rows are.")
    if not wanted.may_guess and not wanted.names_in(header):
        names = " or ".join(quoted(key) for key in sorted(wanted.keys) if wanted.suffice({key}))
        found = ", ".join(map(quoted, islice(header.cells.values(), 20)))
        raise MissingColumn(names, f"Row {header.number} has: {found}.")


class MissingColumn(TableError):
    def __init__(self, names: str, found: str) -> None:
        super().__init__(f"No column is named {names}. {found}", code="missing_column")
        self.found = found
