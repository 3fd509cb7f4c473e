"""XLSX, streamed. openpyxl and calamine build every empty cell, and can't be stopped midway."""

import tempfile
from collections.abc import Iterator
from string import digits
from typing import IO

from openpyxl.utils.cell import column_index_from_string

from holistic.errors import TooLarge
from holistic.tables.header_row import (
    MAX_WIDTH,
    GridRow,
    Wanted,
    below_header,
    find_header,
    guess_header,
)
from holistic.tables.left_out import LeftOut
from holistic.tables.rows import MAX_ROW_CHARS, Check, Row, Table, TableError, too_long, too_wide
from holistic.tables.xlsx_parts import Element, Parts
from holistic.tables.xlsx_values import SharedStrings, Values
from holistic.tables.zips import DAMAGED

LONGEST_SHEET_NAME = 31  # Excel's own limit.


def xlsx_rows(file: IO[bytes], wanted: Wanted, left_out: LeftOut, check: Check) -> Iterator[Row]:
    """From every sheet that has the wanted columns."""
    try:
        with tempfile.TemporaryFile() as scratch:
            yield from _tables(_Workbook(Parts(file, check), scratch), wanted, left_out)
    except TooLarge as error:
        raise TableError(f"This workbook can't be read. {error.detail}") from error
    except (*DAMAGED, LookupError, ValueError) as error:
        raise TableError("This is not a readable XLSX workbook. Save it again.") from error


def _tables(book: "_Workbook", wanted: Wanted, left_out: LeftOut) -> Iterator[Row]:
    fits = {sheet: wanted.fit(find_header(book.rows(sheet), wanted)) for sheet in book.sheets}
    # Where none suffices, the nearest is read, so that the caller can say what it lacks.
    chosen = [sheet for sheet in fits if fits[sheet][0]] or [max(fits, key=fits.__getitem__)]
    for sheet, name in book.sheets.items():
        if sheet not in chosen and next(book.rows(sheet), None):
            left_out.add(f"The sheet “{name}”", "it lacks the columns that are needed")
    for sheet in chosen:
        if wanted.may_guess and not fits[sheet][0]:
            header = guess_header(book.rows(sheet))[1]
        else:
            header = find_header(book.rows(sheet), wanted)
        table = Table(sheet=book.sheets[sheet] if len(chosen) > 1 else "")
        yield from below_header(header, book.rows(sheet), wanted, table, left_out)


class _Workbook:
    def __init__(self, parts: Parts, scratch: IO[bytes]) -> None:
        self._parts = parts
        path = {link.kind: link.path for link in parts.links("").values()}["officeDocument"]
        links = parts.links(path)
        self.sheets: dict[str, str] = {}
        from_1904 = False
        listed = parts.elements(path, ("sheets", "sheet"), ("workbook", "workbookPr"))
        for _, attributes, _ in listed:
            from_1904 |= attributes.get("date1904") in ("1", "true")
            for link in (links[value] for key, value in attributes.items() if key.endswith(":id")):
                if link.kind == "worksheet":
                    self.sheets[link.path] = attributes.get("name", "")[:LONGEST_SHEET_NAME]
        paths = {link.kind: link.path for link in links.values() if link.path in parts}

        def optional(kind: str, *wanted: tuple[str, str]) -> Iterator[Element]:
            return parts.elements(paths[kind], *wanted) if kind in paths else iter(())

        strings = SharedStrings(optional("sharedStrings", ("sst", "si")), scratch)
        styles = optional("styles", ("numFmts", "numFmt"), ("cellXfs", "xf"))
        self._values = Values(strings, styles, from_1904)

    def rows(self, sheet: str) -> Iterator[GridRow]:
        """Those that hold a value. The size that the sheet declares is never read."""
        cells: dict[int, str] = {}
        number = column = characters = 0
        for element in self._parts.elements(sheet, ("sheetData", "row"), ("row", "c")):
            place = element.attributes.get("r")
            if element.name == "row":
                if cells:
                    yield GridRow(number, cells, column)
                number = _after(number, int(place.removesuffix(".0")) if place else None)
                cells, column, characters = {}, 0, 0
                continue
            column = _after(
                column, column_index_from_string(place.rstrip(digits)) if place else None
            )
            if column > MAX_WIDTH:
                raise too_wide(number)
            if element.text and (text := self._values.text(element)):
                if (characters := characters + len(text)) > MAX_ROW_CHARS:
                    raise too_long(f"Row {number}")
                self._parts.count_value(text)
                if not text.isspace():
                    cells[column - 1] = text
        if cells:
            yield GridRow(number, cells, column)


def _after(last: int, stated: int | None) -> int:
    """A row or a cell that does not state its place is the next one."""
    if stated is not None and stated <= last:
        raise ValueError("Rows and cells must be in order.")
    return stated or last + 1
