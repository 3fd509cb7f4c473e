"""The one way in: pick the format, and apply the rules that all formats share."""

from collections.abc import Iterator
from operator import itemgetter
from pathlib import PurePath
from typing import IO

from holistic.tables.delimited import csv_rows
from holistic.tables.header_row import Wanted
from holistic.tables.json_rows import json_rows
from holistic.tables.left_out import LeftOut
from holistic.tables.rows import (
    MAX_CELL_CHARS,
    MAX_ROWS,
    Check,
    Row,
    TableError,
    quoted,
    too_many_rows,
)
from holistic.text.decoding import NOT_TEXT, text_of
from holistic.text.sanitize import UNSTORABLE

_SAVE_AGAIN = 'Save it as "CSV UTF-8", XLSX or JSON.'


def read_rows(
    file: IO[bytes],
    wanted: Wanted,
    left_out: LeftOut,
    *,
    name: str = "",
    verbatim: str = "",
    check: Check = lambda: None,
) -> Iterator[Row]:
    """Stream the non-empty rows of a seekable file, from its start. The file stays open.

    In CSV and XLSX the header is the row that has most of the wanted keys; it must have one.
    JSON has no header, so there the caller checks each row's cells. Rows and sheets that can't be
    read are named in `left_out`. Cells are stripped, except for text in the column whose key is
    `verbatim`. One row is in memory at a time, and `check` can stop the reading even where there
    are no rows.
    """
    for count, row in enumerate(_by_format(file, wanted, left_out, name, check), start=1):
        check()
        if max(count, row.number) > MAX_ROWS:
            raise too_many_rows()
        for column, cell in filter(itemgetter(1), row.cells.items()):
            if len(cell) > MAX_CELL_CHARS:
                raise TableError(f"{row.place}, column {quoted(column)}, is too long.")
            if (column != verbatim or cell.isspace()) and (bare := cell.strip()) != cell:
                row.cells[column] = bare
        if fault := _unstorable(row):
            left_out.add_row(row.place, fault)
        elif any(row.cells.values()):
            yield row


def _unstorable(row: Row) -> str:
    if UNSTORABLE.search("".join([*row.cells, *row.cells.values()])):
        for column, cell in row.cells.items():
            if found := UNSTORABLE.search(column + cell):
                what = "a NUL character" if found[0] == "\0" else "a broken character"
                return f"the column {quoted(column)} holds {what}"
    return ""


def _by_format(
    file: IO[bytes], wanted: Wanted, left_out: LeftOut, name: str, check: Check
) -> Iterator[Row]:
    file.seek(0)
    start = file.read(4)
    file.seek(0)
    if start == b"PK\x03\x04":
        # openpyxl takes long to import, and most processes never read a workbook.
        from holistic.tables.xlsx import xlsx_rows

        yield from xlsx_rows(file, wanted, left_out, check)
        return
    if start.startswith(NOT_TEXT):
        raise TableError(f"This kind of file can't be read. {_SAVE_AGAIN}")
    text = text_of(file, check)
    try:
        text.reconfigure(newline=None)
        opens_like_json = text.read(4096).lstrip().startswith(("[", "{"))
        text.seek(0)
        suffix = PurePath(name).suffix.lower()
        if suffix in {".json", ".jsonl"} or (opens_like_json and suffix not in {".csv", ".tsv"}):
            yield from json_rows(text, left_out, check)
        else:
            text.reconfigure(newline="")
            yield from csv_rows(text, wanted, left_out, check)
    except UnicodeError as error:
        raise TableError(f"The file's text is damaged. {_SAVE_AGAIN}") from error
    finally:
        if not file.closed:
            text.detach()
