"""CSV, with any of the usual separators."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

from holistic.tables.header_row import (
    MAX_WIDTH,
    GridRow,
    Wanted,
    below_header,
    find_header,
    too_wide,
)
from holistic.tables.rows import MAX_CELL_CHARS, MAX_ROW_CHARS, Check, Row, TableError, too_long

SEPARATORS = ",;\t|"
# It ends a table that was pasted from a chat.
_FENCE = ["```"]

csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARS))


def csv_rows(text: IO[str], wanted: Wanted, check: Check) -> Iterator[Row]:
    def preview(separator: str) -> Iterator[GridRow]:
        with suppress(TableError):
            yield from _split(text, separator, check, strict=False)

    separator = max(SEPARATORS, key=lambda mark: wanted.fit(find_header(preview(mark), wanted)))
    header = find_header(_split(text, separator, check, strict=True), wanted)
    return below_header(header, _split(text, separator, check, strict=True), wanted)


def _split(text: IO[str], separator: str, check: Check, *, strict: bool) -> Iterator[GridRow]:
    number, room = 1, MAX_ROW_CHARS

    def lines() -> Iterator[str]:
        """A row may run over many lines, which share its room."""
        nonlocal room
        while line := text.readline(room + 1):
            if (room := room - len(line)) < 0:
                raise too_long(f"Row {number}")
            yield line

    text.seek(0)
    try:
        for cells in csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=strict):
            check()
            if len(cells) > MAX_WIDTH:
                raise too_wide(number)
            if cells == _FENCE:
                cells = []
            filled = {at: cell for at, cell in enumerate(cells) if cell and not cell.isspace()}
            yield GridRow(number, filled, len(cells))
            number, room = number + 1, MAX_ROW_CHARS
    except csv.Error as error:
        raise TableError(
            f"Row {number} has an unclosed or stray quotation mark, or a cell of over "
            f"{MAX_CELL_CHARS:,} characters ({error})."
        ) from error
