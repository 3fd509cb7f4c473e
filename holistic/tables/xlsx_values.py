"""The text of a workbook's cell, which may lie among the shared strings or depend on a style."""

from array import array
from collections.abc import Iterator
from datetime import datetime, time
from enum import Enum, auto
from typing import IO

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel, from_ISO8601
from openpyxl.utils.escape import unescape

from holistic.tables.rows import MAX_ROW_CHARS, Number, TableError
from holistic.tables.xlsx_parts import Element

MAX_NUMBER_FORMATS = 100_000
_FORMAT_CHARS = 255  # Excel's own limit.


class Shown(Enum):
    NUMBER = auto()
    DATE = auto()
    DATE_AND_TIME = auto()
    DURATION = auto()


class SharedStrings:
    """Read only as far as a cell asks, and kept in a scratch file rather than in memory."""

    def __init__(self, unread: Iterator[Element], scratch: IO[bytes]) -> None:
        self._unread, self._scratch = unread, scratch
        self._offsets = array("Q", [0])

    def __getitem__(self, index: int) -> str:
        while index + 1 >= len(self._offsets) and (string := next(self._unread, None)):
            self._scratch.seek(self._offsets[-1])
            self._offsets.append(self._offsets[-1] + self._scratch.write(string.text.encode()))
        if not 0 <= index < len(self._offsets) - 1:
            raise IndexError(f"There is no shared string {index}.")
        self._scratch.seek(self._offsets[index])
        return self._scratch.read(self._offsets[index + 1] - self._offsets[index]).decode()


class Values:
    def __init__(self, strings: SharedStrings, styles: Iterator[Element], from_1904: bool) -> None:
        self._strings = strings
        self._styles = _shown_by_style(styles)
        self._epoch = MAC_EPOCH if from_1904 else WINDOWS_EPOCH

    def text(self, cell: Element) -> str:
        match cell.attributes.get("t", "n"):
            case "s":
                return _unescaped(self._strings[int(cell.text)])
            case "b":
                return "true" if int(cell.text) else "false"
            case "d":
                return _moment_text(from_ISO8601(cell.text), self._shown(cell))
            case "n":
                return self._number_text(cell)
            case _:
                return _unescaped(cell.text)

    def _shown(self, cell: Element) -> Shown:
        style = int(cell.attributes.get("s") or 0)
        return self._styles[style] if 0 <= style < len(self._styles) else Shown.NUMBER

    def _number_text(self, cell: Element) -> str:
        number = int(cell.text) if cell.text.lstrip("-").isdigit() else float(cell.text)
        if (shown := self._shown(cell)) is Shown.NUMBER:
            return Number(number)
        try:
            return _moment_text(from_excel(number, self._epoch, shown is Shown.DURATION), shown)
        except (OverflowError, ValueError):
            return "#VALUE!"


def _unescaped(text: str) -> str:
    """Excel writes a carriage return as _x000D_. Text that was cut short must stay too long."""
    return text if len(text) > MAX_ROW_CHARS else unescape(text)


def _moment_text(value: object, shown: Shown) -> str:
    if not isinstance(value, datetime):
        return str(value)
    only_date = value.time() == time.min and shown is not Shown.DATE_AND_TIME
    return (value.date() if only_date else value).isoformat()


def _shown_by_style(elements: Iterator[Element]) -> list[Shown]:
    formats = {number: _shown_by(code) for number, code in BUILTIN_FORMATS.items()}
    styles = []
    own_formats = 0
    for name, attributes, _ in elements:
        number = int(attributes.get("numFmtId", 0))
        if name == "xf":
            styles.append(formats.get(number, Shown.NUMBER))
        elif (own_formats := own_formats + 1) > MAX_NUMBER_FORMATS:
            raise TableError(f"The workbook has more than {MAX_NUMBER_FORMATS:,} number formats.")
        else:
            formats[number] = _shown_by(attributes.get("formatCode", "")[:_FORMAT_CHARS])
    return styles


def _shown_by(code: str) -> Shown:
    if not is_date_format(code):
        return Shown.NUMBER
    if is_timedelta_format(code):
        return Shown.DURATION
    return Shown.DATE_AND_TIME if "h" in code.lower() else Shown.DATE
