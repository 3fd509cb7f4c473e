"""The XML files inside a workbook, each as a stream of the elements that are asked for."""

import posixpath
from collections.abc import Iterator, Set
from typing import IO, NamedTuple

from holistic.tables.rows import MAX_ROW_CHARS, Check, TableError
from holistic.tables.xml import XmlStream
from holistic.tables.zips import open_entry, open_zip

MAX_UNPACKED_BYTES = 500 << 20
MAX_IDLE_ELEMENTS = 5_000_000
MAX_LINKS = 1_000
MAX_TAG_BYTES = 1 << 20
CHUNK_BYTES = 1 << 16
# More than a cell needs for itself, its row, its formula and a shared string in several fonts.
ELEMENTS_PER_VALUE = 20

_HOLDS_TEXT = {"c", "si"}


class Element(NamedTuple):
    name: str
    attributes: dict[str, str]
    text: str = ""


class Link(NamedTuple):
    kind: str
    path: str


class Parts:
    """Meters the reading of one workbook, so that its cost follows the values in its cells."""

    def __init__(self, file: IO[bytes], check: Check) -> None:
        self._archive = open_zip(file)
        self._entries = {entry.filename.lower(): entry for entry in self._archive.infolist()}
        self._check = check
        self._idle_elements = self._characters = 0
        if sum(entry.file_size for entry in self._entries.values()) > MAX_UNPACKED_BYTES:
            raise _unpacks_too_far()

    def __contains__(self, path: str) -> bool:
        return path in self._entries

    def count_value(self, text: str) -> None:
        """A shared string counts each time that it is used."""
        self._idle_elements -= ELEMENTS_PER_VALUE
        self._characters += len(text)
        if self._characters > MAX_UNPACKED_BYTES:
            raise _unpacks_too_far()

    def elements(self, path: str, *wanted: tuple[str, str]) -> Iterator[Element]:
        """Those that have one of the `wanted` pairs of a parent's name and their own."""
        picker = _Picker(set(wanted))
        stream = XmlStream(
            max_tag_bytes=MAX_TAG_BYTES,
            on_open=picker.open,
            on_close=picker.close,
            on_text=picker.add_text,
        )
        with open_entry(self._archive, self._entries[path]) as part:
            while True:
                self._check()
                stream.feed(chunk := part.read(CHUNK_BYTES))
                yield from picker.picked
                self._idle_elements += picker.seen
                picker.picked, picker.seen = [], 0
                if self._idle_elements > MAX_IDLE_ELEMENTS:
                    raise TableError(
                        f"The workbook has more than {MAX_IDLE_ELEMENTS:,} empty cells, styles "
                        "and other things with no value. Copy the table to a new workbook, "
                        'or save it as "CSV UTF-8".'
                    )
                if not chunk:
                    return

    def links(self, path: str) -> dict[str, Link]:
        """The parts that this one refers to, by id. The path of the zip itself is empty."""
        folder, name = posixpath.split(path)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        links = {}
        for count, link in enumerate(self.elements(listing, ("Relationships", "Relationship")), 1):
            if count > MAX_LINKS:
                raise TableError(f"The workbook has more than {MAX_LINKS:,} sheets and links.")
            target = posixpath.join("/", folder, link.attributes["Target"])
            kind = link.attributes["Type"].rpartition("/")[2]
            links[link.attributes["Id"]] = Link(kind, posixpath.normpath(target)[1:].lower())
        return links


class _Picker:
    """A cell or a shared string is picked as it closes, with its text; the rest as they open."""

    def __init__(self, wanted: Set[tuple[str, str]]) -> None:
        self.picked: list[Element] = []
        self.seen = 0
        self._wanted = wanted
        self._path = ["", ""]
        self._holder: dict[str, str] | None = None
        self._text: list[str] = []
        self._length = 0

    def open(self, name: str, attributes: dict[str, str]) -> None:
        self.seen += 1
        name = name.rpartition(":")[2]
        if (self._path[-1], name) in self._wanted:
            if name in _HOLDS_TEXT:
                self._holder, self._text, self._length = attributes, [], 0
            else:
                self.picked.append(Element(name, attributes))
        self._path.append(name)

    def add_text(self, text: str) -> None:
        # rPh is a guide to pronunciation, and no part of the value.
        if self._holder is not None and self._path[-1] in ("v", "t") and self._path[-2] != "rPh":
            # What is kept is enough for its row to be refused by number.
            if self._length <= MAX_ROW_CHARS:
                self._text.append(text)
            self._length += len(text)

    def close(self) -> None:
        name = self._path.pop()
        if self._holder is not None and name in _HOLDS_TEXT:
            self.picked.append(Element(name, self._holder, "".join(self._text)))
            self._holder = None


def _unpacks_too_far() -> TableError:
    return TableError(f"The workbook unpacks to over {MAX_UNPACKED_BYTES >> 20} MB.")
