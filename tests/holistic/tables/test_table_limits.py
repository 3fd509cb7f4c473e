import io

import openpyxl
import pytest

from holistic.tables import TableError, grids, read_rows, reader, records
from holistic.tables.rows import MAX_CELL_CHARS, MAX_COLUMNS


def count(content):
    data = content.encode() if isinstance(content, str) else content
    return len(list(read_rows(io.BytesIO(data), expect=["text"])))


def workbook(characters):
    book = openpyxl.Workbook()
    book.active.append(["text"])
    book.active.append(["x" * characters])
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("make", "limit", "message"),
    [
        (lambda n: "text\n" + "x" * n, MAX_CELL_CHARS, "a cell of over"),
        (lambda n: '[{"text": "' + "x" * n + '"}]', MAX_CELL_CHARS, "is too long"),
        (lambda n: ",".join(map(str, range(1, n))) + ",text\nx", MAX_COLUMNS, "columns"),
        (lambda n: "Title\n" * n + "text\nx", grids.HEADER_SEARCH_ROWS - 1, "No column is named"),
    ],
)
def test_a_table_at_a_limit_is_read_and_one_far_past_it_is_refused(make, limit, message):
    assert count(make(limit)) == 1
    with pytest.raises(TableError, match=message):
        count(make(limit * 5))


@pytest.mark.parametrize(
    ("module", "name", "limit", "make", "within", "message"),
    [
        (reader, "MAX_ROWS", 10, lambda n: "text" + "\nx" * n, 9, "more than 10 rows"),
        (records, "MAX_JSON_CHARS", 20, lambda n: f'[{{"text": "{"x" * n}"}}]', 6, "JSON Lines"),
        (grids, "MAX_UNPACKED_BYTES", 25_000, workbook, 300, "unpacks to over"),
    ],
)
def test_the_limits_on_a_files_size(monkeypatch, module, name, limit, make, within, message):
    monkeypatch.setattr(module, name, limit)
    assert count(make(within)) > 0
    with pytest.raises(TableError, match=message):
        count(make(within * 100))
