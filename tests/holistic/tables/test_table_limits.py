import io

import openpyxl
import pytest

from benchmarks.harness.bad_files import CELLS, HEADER, xlsx
from holistic.tables import (
    LeftOut,
    TableError,
    Wanted,
    header_row,
    json_rows,
    read_rows,
    reader,
    xlsx_parts,
    xlsx_values,
    zips,
)
from holistic.tables.rows import MAX_CELL_CHARS, MAX_COLUMNS, MAX_NAME_CHARS


def count(content):
    data = content.encode() if isinstance(content, str) else content
    return len(list(read_rows(io.BytesIO(data), Wanted({"text"}), LeftOut())))


def workbook(characters):
    book = openpyxl.Workbook()
    book.active.append(["text"])
    book.active.append(["x" * characters])
    book.save(file := io.BytesIO())
    return file.getvalue()


def one_string_often(rows):
    row = '<row><c/><c t="s"><v>0</v></c></row>'
    return xlsx(HEADER + row * rows, strings=f"<si><t>{'x' * 1_000}</t></si>")


def empty_rows(count):
    return xlsx(f"{HEADER}<row>{CELLS}</row>{'<row/>' * count}")


def number_formats(count):
    formats = "".join(f'<numFmt numFmtId="{200 + n}" formatCode="0"/>' for n in range(count))
    return xlsx(f"{HEADER}<row>{CELLS}</row>", styles=f"<numFmts>{formats}</numFmts>")


def sheets(count):
    book = openpyxl.load_workbook(io.BytesIO(workbook(1)))
    for _ in range(count - 1):
        book.create_sheet()
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("make", "limit", "message"),
    [
        (lambda n: "text\n" + "x" * n, MAX_CELL_CHARS, "Row 2 is too long"),
        (lambda n: '[{"text": "' + "x" * n + '"}]', MAX_CELL_CHARS, "is too long"),
        (lambda n: ",".join(map(str, range(1, n))) + ",text\nx", MAX_COLUMNS, "columns"),
        (lambda n: f"text,{'x' * n}\nx", MAX_NAME_CHARS, "column name of over"),
        (
            lambda n: xlsx(f"{HEADER}<row>{CELLS}{'<c/>' * (n - 4)}</row>"),
            header_row.MAX_WIDTH,
            "columns",
        ),
        (
            lambda n: "Title\n" * n + "text\nx",
            header_row.HEADER_SEARCH_ROWS - 1,
            "No column is named",
        ),
    ],
)
def test_a_table_at_a_limit_is_read_and_one_far_past_it_is_refused(make, limit, message):
    assert count(make(limit)) == 1
    with pytest.raises(TableError, match=message):
        count(make(limit * 5))


@pytest.mark.parametrize(
    ("module", "name", "limit", "make", "within", "message"),
    [
        (reader, "MAX_ROWS", 10, lambda n: "text" + "\nx" * n, 9, "rows. Split it"),
        (json_rows, "MAX_ROWS", 10, lambda n: f'{{"a": {[0] * n}}}', 10, "rows. Split it"),
        (xlsx_parts, "MAX_UNPACKED_BYTES", 25_000, workbook, 300, "unpacks to over"),
        (xlsx_parts, "MAX_UNPACKED_BYTES", 100_000, one_string_often, 5, "unpacks to over"),
        (xlsx_parts, "MAX_IDLE_ELEMENTS", 500, empty_rows, 100, "empty cells, styles"),
        (xlsx_parts, "MAX_LINKS", 5, sheets, 1, "sheets and links"),
        (xlsx_values, "MAX_NUMBER_FORMATS", 5, number_formats, 5, "number formats"),
        (zips, "MAX_LISTING_BYTES", 2_000, sheets, 1, "list of files"),
    ],
)
def test_the_limits_on_a_files_size(monkeypatch, module, name, limit, make, within, message):
    monkeypatch.setattr(module, name, limit)
    assert count(make(within)) > 0
    with pytest.raises(TableError, match=message):
        count(make(within * 100))
