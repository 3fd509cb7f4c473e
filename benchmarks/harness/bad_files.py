"""Small uploads that cost a careless reader gigabytes or minutes."""

import io
import zipfile

_MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"


def text_cells(*texts: str) -> str:
    return "".join(f'<c t="inlineStr"><is><t>{text}</t></is></c>' for text in texts)


HEADER = f"<row>{text_cells('subject', 'text', 'start', 'end')}</row>"
# Both a note and a sleep, so that one file serves both routes.
CELLS = text_cells("ada", "Slept well.", "2026-03-02 23:10", "2026-03-03 06:45")


def xlsx(rows: str, *, strings: str = "", styles: str = "", settings: str = "") -> bytes:
    """A workbook of one sheet, from the XML inside each of its parts."""
    parts = {
        "worksheet": ("sheet1.xml", "worksheet", f"<sheetData>{rows}</sheetData>"),
        "sharedStrings": ("sharedStrings.xml", "sst", strings),
        "styles": ("styles.xml", "styleSheet", styles),
    }
    links = types = ""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for kind, (name, root, inside) in parts.items():
            archive.writestr(f"xl/{name}", f'<{root} xmlns="{_MAIN}">{inside}</{root}>')
            links += f'<Relationship Id="{kind}" Type="{_OFFICE}/{kind}" Target="{name}"/>'
            types += f'<Override PartName="/xl/{name}" ContentType="{_TYPE}.{kind}+xml"/>'
        archive.writestr("xl/_rels/workbook.xml.rels", _relationships(links))
        archive.writestr(
            "xl/workbook.xml",
            f'<workbook xmlns="{_MAIN}" xmlns:r="{_OFFICE}">{settings}<sheets>'
            '<sheet name="Sheet1" sheetId="1" r:id="worksheet"/></sheets></workbook>',
        )
        book = f'<Relationship Id="book" Type="{_OFFICE}/officeDocument" Target="xl/workbook.xml"/>'
        archive.writestr("_rels/.rels", _relationships(book))
        archive.writestr(
            "[Content_Types].xml",
            f'<Types xmlns="{_PACKAGE}/content-types">{types}'
            f'<Override PartName="/xl/workbook.xml" ContentType="{_TYPE}.sheet.main+xml"/></Types>',
        )
    return file.getvalue()


def _relationships(inside: str) -> str:
    return f'<Relationships xmlns="{_PACKAGE}/relationships">{inside}</Relationships>'


def wide_row_xlsx(cells: int = 2_000_000) -> bytes:
    """One row that goes on with empty cells."""
    return xlsx(f"{HEADER}<row>{CELLS}{'<c/>' * cells}</row>")


def far_cells_xlsx(rows: int = 1_000) -> bytes:
    """Rows that each have an empty cell in a spreadsheet's last column."""
    below = (f'<row r="{n}">{CELLS}<c r="XFD{n}"/></row>' for n in range(2, rows + 2))
    return xlsx(HEADER + "".join(below))


def empty_objects_json(megabytes: int) -> bytes:
    return b"[" + b"{}," * (megabytes * 2**20 // 3 - 1) + b"{}]"
