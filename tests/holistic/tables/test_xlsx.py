import io
import random
import zipfile
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest

from benchmarks.harness.bad_files import HEADER, text_cells, xlsx
from holistic.errors import Invalid
from holistic.tables import LeftOut, Wanted, read_rows

DATE_STYLE = '<cellStyleXfs><xf/><xf/></cellStyleXfs><cellXfs><xf/><xf numFmtId="14"/></cellXfs>'


def texts(content):
    return [
        row.cells["text"] for row in read_rows(io.BytesIO(content), Wanted({"text"}), LeftOut())
    ]


def one_cell(cell, **parts):
    return xlsx(f"<row>{text_cells('text')}</row><row>{cell}</row>", **parts)


def rewritten(content, change, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(file, "w", method) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)))
    return file.getvalue()


@pytest.mark.parametrize("iso_dates", [False, True])
def test_each_kind_of_value_is_read_as_text(iso_dates):
    values = {
        "Café <&> 睡眠": "Café <&> 睡眠",
        -7: "-7",
        2.5: "2.5",
        True: "true",
        date(2026, 3, 4): "2026-03-04",
        datetime.fromisoformat("2026-03-04T00:00"): "2026-03-04T00:00:00",
        datetime.fromisoformat("2026-03-04T22:30"): "2026-03-04T22:30:00",
        time(22, 30): "22:30:00",
        timedelta(hours=7, minutes=5): "7:05:00",
        "#N/A": "#N/A",
    }
    book = openpyxl.Workbook(iso_dates=iso_dates)
    for value in ["text", *values]:
        book.active.append([value])
    book.save(file := io.BytesIO())
    assert texts(file.getvalue()) == list(values.values())


@pytest.mark.parametrize(
    ("cell", "parts", "text"),
    [
        ('<c t="str"><f>UPPER("a")</f><v>A</v></c>', {}, "A"),
        ('<c t="s"><v>1</v></c>', {"strings": "<si/><si><t>a_x000D_\nb</t></si>"}, "a\r\nb"),
        ('<c t="s"><v>0</v></c>', {"strings": "<si><t>_x005F_x000D_</t></si>"}, "_x000D_"),
        (
            '<c t="s"><v>0</v></c>',
            {"strings": "<si><r><t>睡</t></r>\n<r><t>眠</t></r><rPh><t>スイ</t></rPh></si>"},
            "睡眠",
        ),
        ('<c s="1"><v>46085</v></c>', {"styles": DATE_STYLE}, "2026-03-04"),
        (
            '<c s="1"><v>44623</v></c>',
            {"styles": DATE_STYLE, "settings": '<workbookPr date1904="1"/>'},
            "2026-03-04",
        ),
        ('<c s="1"><v>1e30</v></c>', {"styles": DATE_STYLE}, "#VALUE!"),
        ('<x:c xmlns:x="x"><x:v>5</x:v></x:c>', {}, "5"),
    ],
)
def test_cells_as_excel_and_other_programs_write_them(cell, parts, text):
    assert texts(one_cell(cell, **parts)) == [text]


@pytest.mark.parametrize("declared", [b"A1:A1", b"A1:XFD1048576"])
def test_the_declared_size_is_ignored(declared):
    size = b'<dimension ref="%s"/><sheetData>' % declared
    book = rewritten(one_cell("<c><v>5</v></c>"), lambda xml: xml.replace(b"<sheetData>", size))
    assert texts(book) == ["5"]


def test_formatting_in_the_last_row_and_column_is_no_content():
    corner = '<row r="1048576"><c r="XFD1048576" s="1"/></row>'
    assert texts(xlsx(f"{HEADER}<row>{text_cells('ada', 'Fine')}</row>{corner}")) == ["Fine"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (one_cell('<c t="s"><v>-1</v></c>', strings="<si><t>a</t></si>"), "not a readable XLSX"),
        (one_cell('<c r="A2"><v>1</v></c><c r="A2"><v>2</v></c>'), "not a readable XLSX"),
        (one_cell("<c>" * 60), "more than 50 levels"),
        (rewritten(one_cell(""), lambda xml: b'<!DOCTYPE a [<!ENTITY b "c">]>' + xml), "DTD"),
        (rewritten(one_cell(""), bytes, zipfile.ZIP_BZIP2), "not deflated"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_workbook_is_refused_with_the_cause(content, message):
    with pytest.raises(Invalid, match=message) as refusal:
        texts(content)
    assert refusal.value.status == 400


def test_a_damaged_workbook_is_read_right_or_refused():
    whole, chance, refused = one_cell("<c><v>5</v></c>"), random.Random(1), 0
    for _ in range(150):
        damaged = bytearray(whole)
        damaged[chance.randrange(4, len(whole))] = chance.randrange(256)
        try:
            assert texts(damaged) == ["5"]
        except Invalid:
            refused += 1
    assert refused > 50
