"""The one way in: pick the format, and apply the rules that all formats share."""

import io
from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import IO

from holistic.tables.grids import csv_rows, xlsx_rows
from holistic.tables.records import json_rows
from holistic.tables.rows import MAX_CELL_CHARS, Row, TableError, column_key, quoted

MAX_ROWS = 1_000_000


def read_rows(
    file: IO[bytes],
    *,
    expect: Iterable[str],
    name: str = "",
    verbatim: str = "",
    every_column: bool = False,
) -> Iterator[Row]:
    """Stream the non-empty rows of a seekable file, from its start. The file stays open.

    In CSV and XLSX the header is the row that has most of the `expect`ed column names; it
    must have one. JSON has no header, so there the caller checks each row's cells.
    Cells are stripped, except for text in the column whose key is `verbatim`. Only an expected
    name must be unique in a header, unless the caller reads `every_column`.
    """
    for row in _by_format(file, {column_key(column) for column in expect}, name, every_column):
        if row.number > MAX_ROWS:
            raise TableError(f"The file has more than {MAX_ROWS:,} rows. Split it.")
        for column, cell in row.cells.items():
            if column != verbatim or cell.isspace():
                row.cells[column] = cell.strip()
            if len(cell) > MAX_CELL_CHARS or "\0" in cell or "\0" in column:
                fault = "is too long" if len(cell) > MAX_CELL_CHARS else "holds a NUL character"
                raise TableError(f"Row {row.number}, column {quoted(column)}, {fault}.")
        if any(row.cells.values()):
            yield row


def _by_format(file: IO[bytes], expect: set[str], name: str, every_column: bool) -> Iterator[Row]:
    file.seek(0)
    start = file.read(4096)
    file.seek(0)
    if start.startswith(b"PK\x03\x04"):
        yield from xlsx_rows(file, expect, every_column)
        return
    text = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
    try:
        opens_like_json = start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"[", b"{"))
        suffix = PurePath(name).suffix.lower()
        if suffix in {".json", ".jsonl"} or (opens_like_json and suffix not in {".csv", ".tsv"}):
            yield from json_rows(text)
        else:
            yield from csv_rows(text, expect, every_column)
    except UnicodeDecodeError as error:
        raise TableError(
            'The file is not UTF-8 text. Save it as "CSV UTF-8", XLSX or JSON.'
        ) from error
    finally:
        if not file.closed:
            text.detach()
