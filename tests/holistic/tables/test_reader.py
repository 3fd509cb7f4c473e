import io
from datetime import date

import openpyxl
import pytest

from holistic.tables import TableError, read_rows

CLEAN = [{"text": "Slept, badly", "day_of": "2026-03-04"}, {"text": "Fine", "day_of": ""}]


def read(content, name=""):
    data = content.encode() if isinstance(content, str) else content
    return list(read_rows(io.BytesIO(data), expect=["text", "day of"], name=name))


@pytest.mark.parametrize(
    "content",
    [
        'text,day_of\n"Slept, badly",2026-03-04\nFine,\n',
        "\ufeffTEXT ;Day Of\r\nSlept, badly;2026-03-04\r\n;\r\nFine\r\n",
        "sep=\t\nText\n\ntext\tday-of\t\nSlept, badly\t2026-03-04\t\n  \nFine\t\t",
        'text, day_of\r "Slept, badly", 2026-03-04\rFine,',
        '```csv\ntext,day_of\n"Slept, badly",2026-03-04\nFine,\n```\n',
        '{"text": "Slept, badly", "day_of": "2026-03-04"}\r{"text": "Fine", "day_of": ""}\r',
        '[{"Text": "Slept, badly", "day_of": "2026-03-04"}, {"text": "Fine", "day_of": null}]',
        '[{"text": "Slept, badly", "day_of": "2026-03-04"}\n,{"text": "Fine", "day_of": ""}]',
        '{"n": 2, "rows": [\n{"text": "Slept, badly", "day_of": "2026-03-04"},\n'
        '{"text": "Fine", "day_of": ""}]}',
        '{"text": "Slept, badly", "day_of": "2026-03-04"}\n\n{"text": " Fine", "day_of": null}',
    ],
)
def test_every_way_of_saving_gives_the_same_rows(content):
    assert [row.cells for row in read(content)] == CLEAN


def test_a_workbook_is_read_from_the_sheet_that_has_the_table():
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet()
    for cells in (["Notes"], ["Text", "Day of"], ["Slept, badly", date(2026, 3, 4)], [], ["Fine"]):
        sheet.append(cells)
    book.save(file := io.BytesIO())

    assert [(row.number, row.cells) for row in read(file.getvalue())] == [
        (3, CLEAN[0]),
        (5, CLEAN[1]),
    ]


def test_a_file_can_be_read_twice():
    file = io.BytesIO(b"text\nhello")
    assert list(read_rows(file, expect=["text"])) == list(read_rows(file, expect=["text"])) != []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "The file is empty"),
        ("a,b\n1,2", "No column is named 'day_of' or 'text'. Row 1 has: 'a', 'b'"),
        ("text,Text\n1,2", "names the column 'text' twice"),
        ("text,day_of\na,b\nc,d,e", "Row 3 has more cells"),
        ('text\na\n"b\nc', "Row 3 has an unclosed"),
        ("text\na\0", "Row 2, column 'text', holds a NUL"),
        ("text\ncafé".encode("latin-1"), "not UTF-8"),
        ('{"text": "a"}\n{"text": }', "Line 2 is not valid JSON"),
        ('{"text": "a"} {"text": "b"}', "Line 1 is not valid JSON: Extra data"),
        ('[{"text": "a"}]\n[{"text": "b"}]', "Line 2 is not valid JSON: Extra data"),
        ('[{"text": "a"},\n{"text": "b"}', "Line 2 is not valid JSON: Expecting ','"),
        ('{"rows": [{"text": "a"}], 5: 1}', "Line 1 is not valid JSON: Expecting property"),
        ('[{"text": "a"},]', "Line 1 is not valid JSON: Expecting value"),
        ('[{"text": "a"}, 4]', "Row 2 is not a JSON object"),
        ('[{"text": "\\ud83d"}]', "surrogate"),
        pytest.param("[" * 100_000, "nested too deeply", id="nesting"),
        (b"PK\x03\x04broken", "not a readable XLSX"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(content, message):
    with pytest.raises(TableError, match=message):
        read(content)


def test_a_files_name_decides_when_its_first_line_misleads():
    with pytest.raises(TableError, match="Line 1 is not valid JSON"):
        read('// notes\n[{"text": "a"}]', "notes.JSON")
    assert [row.cells for row in read("[Export]\ntext\na", "notes.csv")] == [{"text": "a"}]


def test_a_column_that_nobody_reads_may_be_repeated():
    assert [row.cells for row in read("text,Note,note\na,b,c")] == [{"text": "a", "note": "b"}]


def test_nan_is_an_empty_cell_and_infinity_is_not():
    [row] = read('[{"text": "Fine", "low": -Infinity, "mean": NaN}]')
    assert row.cells == {"text": "Fine", "low": "-Infinity", "mean": ""}
