"""An iCalendar file's bytes as its unfolded lines."""

import re
from collections.abc import Callable, Iterator

from holistic.errors import Invalid
from holistic.text.decoding import decode

_NAME = re.compile(r"[\w-]*")
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_SPLIT_CHARACTER = re.compile(rb"(\r?\n[ \t])([\x80-\xbf]{1,3})")


def content_lines(content: bytes, check: Callable[[], None]) -> Iterator[tuple[int, str, str]]:
    """Each with its number in the file, and its property's name."""
    # A line may be folded inside a character of UTF-8, whose bytes must be together again first.
    text = decode(_SPLIT_CHARACTER.sub(rb"\2\1", content)).replace("\0", "")
    if not text.strip():
        raise Invalid({"file": "The file is empty."})
    for number, folded in _unfolded(text, check):
        # Files that were joined have a byte-order mark at each joint.
        line = "".join(folded).lstrip("\ufeff")
        if (name := _NAME.match(line)) and line.strip():
            yield number, name[0].upper(), line


def _unfolded(text: str, check: Callable[[], None]) -> Iterator[tuple[int, list[str]]]:
    first, folded = 1, list[str]()
    for number, match in enumerate(_LINE.finditer(text), 1):
        if number % 1000 == 0:
            check()
        line = match[1]
        if line.startswith((" ", "\t")):
            folded.append(line[1:])
        elif line:
            yield first, folded
            first, folded = number, [line]
    yield first, folded
