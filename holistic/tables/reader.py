"""The one way in: pick the format, and apply the rules that all formats share."""

import io
import re
from collections.abc import Iterable, Iterator
from operator import itemgetter
from pathlib import PurePath
from typing import IO

from holistic.tables.delimited import csv_rows
from holistic.tables.header_row import Wanted
from holistic.tables.json_rows import json_rows
from holistic.tables.rows import (
    MAX_CELL_CHARS,
    MAX_ROWS,
    Check,
    Row,
    TableError,
    column_key,
    quoted,
    too_many_rows,
)

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def read_rows(
    file: IO[bytes],
    *,
    expect: Iterable[str],
    name: str = "",
    verbatim: str = "",
    every_column: bool = False,
    check: Check = lambda: None,
) -> Iterator[Row]:
    """Stream the non-empty rows of a seekable file, from its start. The file stays open.

    In CSV and XLSX the header is the row that has most of the `expect`ed column names; it
    must have one. JSON has no header, so there the caller checks each row's cells.
    Cells are stripped, except for text in the column whose key is `verbatim`. Only an expected
    name must be unique in a header, unless the caller reads `every_column`. One row is in
    memory at a time, and `check` can stop the reading even where there are no rows.
    """
    wanted = Wanted({column_key(column) for column in expect}, every_column)
    for row in _by_format(file, wanted, name, check):
        check()
        if row.number > MAX_ROWS:
            raise too_many_rows()
        for column, cell in filter(itemgetter(1), row.cells.items()):
            if len(cell) > MAX_CELL_CHARS:
                raise TableError(f"Row {row.number}, column {quoted(column)}, is too long.")
            if column != verbatim or cell.isspace():
                row.cells[column] = cell.strip()
        if any(row.cells.values()):
            _require_storable(row)
            yield row


def _require_storable(row: Row) -> None:
    if not _UNSTORABLE.search("".join([*row.cells, *row.cells.values()])):
        return
    for column, cell in row.cells.items():
        if found := _UNSTORABLE.search(column + cell):
            what = "a NUL character" if found[0] == "\0" else "half of a Unicode surrogate pair"
            raise TableError(f"Row {row.number}, column {quoted(column)}, holds {what}.")


def _by_format(file: IO[bytes], wanted: Wanted, name: str, check: Check) -> Iterator[Row]:
    file.seek(0)
    start = file.read(4096)
    file.seek(0)
    if start.startswith(b"PK\x03\x04"):
        # openpyxl takes long to import, and most processes never read a workbook.
        from holistic.tables.xlsx import xlsx_rows

        yield from xlsx_rows(file, wanted, check)
        return
    text = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
    try:
        opens_like_json = start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"[", b"{"))
        suffix = PurePath(name).suffix.lower()
        if suffix in {".json", ".jsonl"} or (opens_like_json and suffix not in {".csv", ".tsv"}):
            text.reconfigure(newline=None)
            yield from json_rows(text, check)
        else:
            yield from csv_rows(text, wanted, check)
    except UnicodeDecodeError as error:
        raise TableError(
            'The file is not UTF-8 text. Save it as "CSV UTF-8", XLSX or JSON.'
        ) from error
    finally:
        if not file.closed:
            text.detach()
