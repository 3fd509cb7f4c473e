"""Bytes as text, in the encodings in which people's programs save files."""


def decode(content: bytes) -> str:
    """UTF-8, Windows-1252, or whatever a byte-order mark names. The mark is dropped."""
    from bs4.dammit import UnicodeDammit  # It is slow to load.

    return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
