"""JSON of any length, decoded by the standard library one bounded value at a time."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from holistic.tables.rows import MAX_ROW_CHARS, Check, Number, TableError, too_long

# Past the longest value, so that one which the window cuts off fails beyond the limit.
_AHEAD_CHARS = MAX_ROW_CHARS + 100
_READ_CHARS = MAX_ROW_CHARS // 4
_SPACE = re.compile(r"[ \t\r\n]*")


def _constant(word: str) -> str | None:
    """Data frames write an empty cell as NaN. Infinity is a value, for the caller to refuse."""
    return None if word == "NaN" else word


# Numbers stay as they were written, like every other cell.
_DECODER = json.JSONDecoder(parse_float=Number, parse_int=str, parse_constant=_constant)


class JsonStream:
    """A window that moves over the text, from its start."""

    def __init__(self, text: IO[str], check: Check) -> None:
        text.seek(0)
        self._text, self._check = text, check
        self._window, self._at = "", 0
        self._line, self._counted_to = 1, 0
        self._ended = False

    @property
    def line(self) -> int:
        self._line += self._window.count("\n", self._counted_to, self._at)
        self._counted_to = self._at
        return self._line

    def peek(self) -> str:
        """Move to the next character that is not space, and give it. At the end there is none."""
        while True:
            if space := _SPACE.match(self._window, self._at):
                self._at = space.end()
            if self._ended or len(self._window) - self._at >= _AHEAD_CHARS:
                return self._window[self._at : self._at + 1]
            self._check()
            more = self._text.read(_READ_CHARS)
            self._line, self._counted_to = self.line, 0
            self._window, self._at, self._ended = self._window[self._at :] + more, 0, not more

    def value(self) -> Any:
        self._check()
        self.peek()
        try:
            value, end = _DECODER.raw_decode(self._window, self._at)
        except RecursionError:
            raise TableError(f"The JSON from line {self.line} is nested too deeply.") from None
        except json.JSONDecodeError as error:
            # The place of an unterminated string is its start.
            cut_off = error.msg.startswith("Unterminated") and not self._ended
            if cut_off or error.pos - self._at > MAX_ROW_CHARS:
                raise self._too_long() from None
            self._at = error.pos
            raise self.fault(error.msg.removesuffix(" at")) from None
        if end - self._at > MAX_ROW_CHARS:
            raise self._too_long()
        self._at = end
        return value

    def items(self) -> Iterator[Any]:
        """The values of the list that comes next."""
        return (self.value() for _ in self._inside("[", "]"))

    def keys(self) -> Iterator[str]:
        """The keys of the object that comes next. The caller reads the value of each."""
        for _ in self._inside("{", "}"):
            if self.peek() != '"':
                raise self.fault("Expecting property name enclosed in double quotes")
            key = self.value()
            self._take(":")
            yield key

    def fault(self, cause: str) -> TableError:
        return TableError(f"Line {self.line} is not valid JSON: {cause}.")

    def _inside(self, opening: str, closing: str) -> Iterator[None]:
        self._take(opening)
        if self.peek() != closing:
            yield
            while self.peek() == ",":
                self._at += 1
                yield
        self._take(closing, f"',' or '{closing}'")

    def _take(self, mark: str, expected: str = "") -> None:
        if self.peek() != mark:
            raise self.fault(f"Expecting {expected or repr(mark)}")
        self._at += 1

    def _too_long(self) -> TableError:
        return too_long(f"The JSON value from line {self.line}")
