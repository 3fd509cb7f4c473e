"""Numbers, read a column at a time, since 1,250 alone may be a thousand or about one."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from unicodedata import normalize

from holistic.tables.rows import Number

LONGEST = 40
OTHER_MARK = {".": ",", ",": "."}

_FORM = (
    r"(?P<whole>[+-]?(?:\d+|[1-9]\d{{0,2}}(?:(?:[{group} '\u2019]\d{{3}})+|(?:,\d\d)+,\d{{3}})))"
    r"(?:[{mark}](?P<fraction>\d+))?(?P<power>[eE][+-]?\d{{1,2}})?"
)
_FORMS = {
    mark: re.compile(_FORM.format(mark=mark, group=group), re.ASCII)
    for mark, group in OTHER_MARK.items()
}


def plain_number(text: str, mark: str) -> str | None:
    """As 1234.5, or None if it is no number. `mark` is the decimal one, where that is in doubt."""
    readings = _readings(text)
    return readings.get(mark) or next(iter(readings.values()), None)


def _readings(text: str) -> dict[str, str]:
    """By decimal mark."""
    if isinstance(text, Number):
        return dict.fromkeys(OTHER_MARK, str(text))
    if len(text) > LONGEST:
        return {}
    text = normalize("NFKC", text).replace("\u2212", "-")
    return {
        mark: re.sub(r"[^\d+-]", "", found["whole"])
        + (f".{found['fraction']}" if found["fraction"] else "")
        + (found["power"] or "")
        for mark, form in _FORMS.items()
        if (found := form.fullmatch(text))
    }


@dataclass
class NumberColumn:
    """What the cells of a column show about how its numbers are written."""

    numbers: int = 0
    others: int = 0
    in_doubt: str = ""
    """The first cell that reads two ways."""
    _marks: set[str] = field(default_factory=set)
    _padded: str = ""
    _has_whole: bool = False

    def see(self, text: str) -> None:
        if not (readings := _readings(text)):
            self.others += 1
            return
        self.numbers += 1
        if len(readings) == 1:
            self._marks.update(readings)
        elif readings["."] == readings[","]:
            self._has_whole |= text.isdigit()
        else:
            self.in_doubt = self.in_doubt or text
            if text.endswith("0"):
                self._padded = "," if "," in text else "."

    @property
    def mark(self) -> str:
        """Its decimal mark, or nothing if it does not show one."""
        if self._marks:
            return "".join(self._marks) if len(self._marks) == 1 else ""
        # Whatever writes 950 with no decimals would not write twelve as 12,000.
        return OTHER_MARK[self._padded] if self._padded and self._has_whole else ""


def shared_mark(columns: Iterable[NumberColumn]) -> str:
    """The decimal mark on which a table's columns of numbers agree, if they do."""
    marks = {column.mark for column in columns if column.numbers > column.others} - {""}
    return marks.pop() if len(marks) == 1 else ""
