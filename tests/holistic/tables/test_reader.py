import io
from datetime import date

import openpyxl
import pytest

from holistic.tables import LeftOut, TableError, Wanted, read_rows

CLEAN = [{"text": "Slept, badly", "day_of": "2026-03-04"}, {"text": "Fine", "day_of": ""}]


def read(content, name="", left_out=None):
    data = content.encode() if isinstance(content, str) else content
    return list(
        read_rows(io.BytesIO(data), Wanted({"text", "day_of"}), left_out or LeftOut(), name=name)
    )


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
    assert (
        list(read_rows(file, Wanted({"text"}), LeftOut()))
        == list(read_rows(file, Wanted({"text"}), LeftOut()))
        != []
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "The file is empty"),
        ("a,b\n1,2", "No column is named 'day_of' or 'text'. Row 1 has: 'a', 'b'"),
        ("text,Text\n1,2", "names the column 'text' twice"),
        ('{"text": "a"}\n{"text": }', "Line 2 is not valid JSON"),
        ('{"text": "a"} {"text": "b"}', "Line 1 is not valid JSON: Extra data"),
        ('[{"text": "a"}]\n[{"text": "b"}]', "Line 2 is not valid JSON: Extra data"),
        ('[{"text": "a"},\n{"text": "b"}', "Line 2 is not valid JSON: Expecting ','"),
        ('{"rows": [{"text": "a"}], 5: 1}', "Line 1 is not valid JSON: Expecting property"),
        ('[{"text": "a"},]', "Line 1 is not valid JSON: Expecting value"),
        pytest.param("[" * 100_000, "nested too deeply", id="nesting"),
        (b"\xd0\xcf\x11\xe0 an old workbook", "kind of file can't be read"),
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


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("text,day_of\na,\nc,d,e\nz,", "Row 3 was left out: it has more cells than the header"),
        ('text\na\n"b\nz', "Row 3 was left out: it has an unclosed or stray quotation mark."),
        ('text\na\n"b"c\n"z"', "Row 3 was left out: it has an unclosed"),
        ("text\na\nb\0\nz", "Row 3 was left out: the column 'text' holds a NUL character."),
        ('[{"text": "a"}, 4, {"text": "z"}]', "Row 2 was left out: it is not a JSON object."),
        ('[{"text": "a"}, {"text": "\\ud83d"}, {"text": "z"}]', "Row 2 was left out: the column"),
    ],
)
def test_a_faulty_row_is_named_and_the_others_are_read(content, cause):
    rows = read(content, left_out=(left_out := LeftOut()))
    [named] = left_out.named()
    assert [row.cells["text"] for row in rows] == ["a", "z"]
    assert named.startswith(cause)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("plain_rows", [0, 70])
def test_text_as_excel_saves_it_even_where_the_first_accent_comes_late(encoding, plain_rows):
    note = "Crème brûlée \u2013 €4, wasn\u2019t worth it, olé"
    text = "text\tday of\r\n" + f"{'x' * 1000}\r\n" * plain_rows + note
    mark = "\ufeff" if encoding.endswith("be") else ""
    assert read((mark + text).encode(encoding))[-1].cells["text"] == note


def test_only_the_first_hundred_are_named():
    read("text\na" + "\nb,c" * 130, left_out=(left_out := LeftOut()))
    assert (len(left_out.named()), left_out.named()[-1]) == (101, "30 more were left out.")
