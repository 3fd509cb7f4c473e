"""CSV, with any of the usual separators."""

import csv
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

from holistic.tables.header_row import (
    MAX_WIDTH,
    GridRow,
    Wanted,
    below_header,
    find_header,
    guess_header,
)
from holistic.tables.left_out import LeftOut
from holistic.tables.rows import (
    MAX_CELL_CHARS,
    MAX_ROW_CHARS,
    Check,
    Row,
    Table,
    TableError,
    too_long,
    too_wide,
)

SEPARATORS = ",;\t|"
# An unclosed quotation mark swallows the lines after it, which are then read again.
MAX_CHARS_READ_AGAIN = 10 * MAX_ROW_CHARS
# It ends a table that was pasted from a chat.
_FENCE = ["```"]
_STRAY = "has an unclosed or stray quotation mark"

csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARS))


def csv_rows(text: IO[str], wanted: Wanted, left_out: LeftOut, check: Check) -> Iterator[Row]:
    def preview(separator: str) -> Iterator[GridRow]:
        with suppress(TableError):
            yield from _split(text, separator, check, strict=False)

    separator = max(SEPARATORS, key=lambda mark: wanted.fit(find_header(preview(mark), wanted)))
    header = find_header(_split(text, separator, check, strict=True), wanted)
    if wanted.may_guess and not wanted.fit(header)[0]:
        separator = max(SEPARATORS, key=lambda mark: guess_header(preview(mark))[0])
        header = guess_header(preview(separator))[1]
    grid = _split(text, separator, check, strict=True)
    return below_header(header, grid, wanted, Table(separator=separator), left_out)


def _split(text: IO[str], separator: str, check: Check, *, strict: bool) -> Iterator[GridRow]:
    number, room, read_again = 1, MAX_ROW_CHARS, 0
    taken: list[str] = []
    returned: deque[str] = deque()

    def lines() -> Iterator[str]:
        """A row may run over many lines, which share its room."""
        nonlocal room
        while line := returned.popleft() if returned else text.readline(room + 1):
            if (room := room - len(line)) < 0:
                raise too_long(f"Row {number}")
            taken.append(line)
            yield line

    text.seek(0)
    while True:
        reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=strict)
        try:
            for cells in reader:
                check()
                yield _grid_row(number, [] if cells == _FENCE else cells)
                number, room, taken = number + 1, MAX_ROW_CHARS, []
        except csv.Error as error:
            check()
            read_again += sum(map(len, taken[1:]))
            if read_again > MAX_CHARS_READ_AGAIN or len(taken[0]) > MAX_CELL_CHARS:
                cause = f"{_STRAY}, or a cell of over {MAX_CELL_CHARS:,} characters"
                raise TableError(f"Row {number} {cause}.") from error
            returned.extendleft(reversed(taken[1:]))
            yield GridRow(number, {}, 0, f"it {_STRAY}")
            number, room, taken = number + 1, MAX_ROW_CHARS, []
        else:
            return


def _grid_row(number: int, cells: list[str]) -> GridRow:
    if len(cells) > MAX_WIDTH:
        raise too_wide(number)
    filled = {at: cell for at, cell in enumerate(cells) if cell and not cell.isspace()}
    return GridRow(number, filled, len(cells))
