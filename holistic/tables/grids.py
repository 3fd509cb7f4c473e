"""CSV and XLSX: grids of cells, with a header somewhere near the top."""

import csv
import zipfile
from collections.abc import Iterable, Iterator, Set
from contextlib import suppress
from datetime import datetime, time
from itertools import chain, islice, zip_longest
from typing import IO, Any

from holistic.tables.rows import (
    MAX_CELL_CHARS,
    Row,
    TableError,
    column_key,
    column_keys,
    quoted,
)

HEADER_SEARCH_ROWS = 200
MAX_UNPACKED_BYTES = 500 * 1024 * 1024
SEPARATORS = ",;\t|"

csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARS))


def csv_rows(text: IO[str], expect: Set[str], every_column: bool) -> Iterator[Row]:
    head = list(islice(text, HEADER_SEARCH_ROWS))
    separator = max(SEPARATORS, key=lambda mark: _best_fit(_preview(head, mark), expect))
    return _below_header(_split(chain(head, text), separator), expect, every_column)


def xlsx_rows(file: IO[bytes], expect: Set[str], every_column: bool) -> Iterator[Row]:
    import openpyxl

    try:
        if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > MAX_UNPACKED_BYTES:
            raise TableError(f"The workbook unpacks to over {MAX_UNPACKED_BYTES // 2**20} MB.")
        sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
        sheet = max(
            sheets, key=lambda s: _best_fit(islice(_cells(s), HEADER_SEARCH_ROWS), expect)[0]
        )
        yield from _below_header(_cells(sheet), expect, every_column)
    except TableError:
        raise
    except Exception as error:  # A damaged workbook fails in the zip, XML or style layer.
        raise TableError("This is not a readable XLSX workbook. Save it again.") from error


def _cells(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # Some writers record a wrong size, which would hide rows.
    for cells in sheet.iter_rows():
        yield [_cell_text(cell) for cell in cells]


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        only_date = value.time() == time.min and "h" not in cell.number_format.lower()
        return (value.date() if only_date else value).isoformat()
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)


def _preview(lines: list[str], separator: str) -> Iterator[list[str]]:
    with suppress(csv.Error):
        yield from csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    read = 0
    try:
        for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True):
            read += 1
            yield cells
    except csv.Error as error:
        raise TableError(
            f"Row {read + 1} has an unclosed or stray quotation mark, or a cell of over "
            f"{MAX_CELL_CHARS:,} characters ({error})."
        ) from error


def _fit(cells: list[str], expect: Set[str]) -> tuple[int, int]:
    """How much a row looks like the header: the names it has, then how wide it is."""
    names = {column_key(cell) for cell in cells if len(cell) < 200}
    return len(names & expect), sum(bool(cell.strip()) for cell in cells)


def _best_fit(head: Iterable[list[str]], expect: Set[str]) -> tuple[int, int]:
    return max((_fit(cells, expect) for cells in head), default=(0, 0))


def _below_header(grid: Iterator[list[str]], expect: Set[str], every_column: bool) -> Iterator[Row]:
    head = list(islice(grid, HEADER_SEARCH_ROWS))
    if not any(cell.strip() for cells in head for cell in cells):
        raise TableError("The file is empty.")
    at = max(range(len(head)), key=lambda index: _fit(head[index], expect))
    if not _fit(head[at], expect)[0]:
        wanted = " or ".join(map(quoted, sorted(expect)))
        found = ", ".join(quoted(cell) for cell in head[at][:20])
        raise TableError(
            f"No column is named {wanted}. Row {at + 1} has: {found}.", code="missing_column"
        )
    keys = column_keys(head[at], row=at + 1, unique=None if every_column else expect)
    for number, cells in enumerate(chain(head[at + 1 :], grid), start=at + 2):
        if any(cell.strip() for cell in cells[len(keys) :]):
            raise TableError(
                f"Row {number} has more cells than the header. "
                "Name every column, and quote text that holds the separator."
            )
        named = {key: value for key, value in zip_longest(keys, cells, fillvalue="") if key}
        yield Row(number, named)
