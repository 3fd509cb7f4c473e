"""XML of any length, parsed a chunk at a time in a fixed amount of memory."""

from collections.abc import Callable
from xml.parsers import expat

from holistic.errors import Invalid, TooLarge

MAX_DEPTH = 50
MAX_NAMES = 10_000


class XmlStream:
    """Limits all that expat keeps: the open elements, the names and the tag that it is reading."""

    def __init__(
        self,
        *,
        max_tag_bytes: int,
        on_open: Callable[[str, dict[str, str]], None],
        on_close: Callable[[], None] | None = None,
        on_text: Callable[[str], None] | None = None,
    ) -> None:
        self._max_tag_bytes = max_tag_bytes
        self._on_open, self._on_close = on_open, on_close
        self._depth = self._bytes_fed = 0
        self._names: dict[str, str] = {}
        self._parser = expat.ParserCreate(intern=self._names)
        self._parser.buffer_text = True
        self._parser.StartDoctypeDeclHandler = _refuse_doctype
        self._parser.StartElementHandler = self._open
        self._parser.EndElementHandler = self._close
        self._parser.CharacterDataHandler = on_text

    @property
    def line(self) -> int:
        return self._parser.CurrentLineNumber

    def feed(self, chunk: bytes) -> None:
        """An empty chunk ends the document."""
        try:
            self._parser.Parse(chunk, not chunk)
        except expat.ExpatError as error:
            cause = expat.ErrorString(error.code) if chunk else "it is cut off"
            raise Invalid({"file": f"Line {error.lineno}: The XML is broken: {cause}."}) from None
        self._bytes_fed += len(chunk)
        if self._bytes_fed - self._parser.CurrentByteIndex > self._max_tag_bytes:
            raise TooLarge(f"The XML has an element of over {self._max_tag_bytes >> 20} MB.")
        if len(self._names) > MAX_NAMES:
            raise TooLarge(f"The XML has more than {MAX_NAMES:,} different names.")

    def _open(self, name: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise TooLarge(f"The XML has more than {MAX_DEPTH} levels.")
        self._on_open(name, attributes)

    def _close(self, name: str) -> None:
        self._depth -= 1
        if self._on_close:
            self._on_close()


def _refuse_doctype(*_: object) -> None:
    raise Invalid({"file": "The XML has a DTD, whose entities are never expanded here."})
