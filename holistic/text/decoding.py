"""Bytes as text, in the encodings in which people's programs save files."""

import io
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable
from typing import IO, TYPE_CHECKING

if TYPE_CHECKING:
    from bs4.dammit import UnicodeDammit

# How an old Office file, a PDF, a PNG, a JPEG and a gzip begin. Any bytes pass for Windows-1252.
NOT_TEXT = (b"\xd0\xcf\x11\xe0", b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"\x1f\x8b")
SAMPLE_BYTES = 1 << 16
_NOT_ASCII = bytes(range(128, 256))


def decode(content: bytes) -> str:
    """UTF-8, Windows-1252, or whatever a byte-order mark names. The mark is dropped."""
    return (content and _decoded(content).unicode_markup) or ""


def text_of(file: IO[bytes], check: Callable[[], object]) -> io.TextIOWrapper:
    """As `decode`, for a file too large to hold. Bytes that don't fit become lone surrogates."""
    sample = _sample(file, check)
    name = "utf-8" if sample.isascii() else _decoded(sample).original_encoding or "utf-8"
    # These codecs drop the mark each time that the text is read from its start.
    name = "utf-8-sig" if name == "utf-8" else name.removesuffix("le").removesuffix("be")
    file.seek(0)
    return io.TextIOWrapper(file, encoding=name, errors="surrogateescape", newline="")


def _decoded(content: bytes) -> "UnicodeDammit":
    from bs4.dammit import UnicodeDammit  # It is slow to load.

    return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])


def _sample(file: IO[bytes], check: Callable[[], object]) -> bytes:
    """Whole characters, from where the file first departs from ASCII."""
    file.seek(0)
    while (sample := file.read(SAMPLE_BYTES)) and sample.isascii():
        check()
    if sample.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        return sample[:4]
    sample += file.read(SAMPLE_BYTES)
    return sample.rstrip(_NOT_ASCII) if file.read(1) else sample
