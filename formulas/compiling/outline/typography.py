"""Undoes the ways in which editors and typists differ. No line moves, so line numbers hold."""

import re
from textwrap import dedent

_CHARACTERS = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2212\ufe63\uff0d", "-")
    | dict.fromkeys("\u00a0\u2009\u202f", " ")
    | dict.fromkeys("\u2018\u2019", "'")
    | dict.fromkeys("\u201c\u201d", '"')
    | dict.fromkeys("\ufeff\u200b\0", "")
    | {"\u2265": ">=", "\u2264": "<=", "\u00d7": "x", "\u2192": "->", "\u21d2": "->"}
)
_COUNTER = r"\(?(?:\d{1,3}(?:\.\d{1,3}){0,3}|[a-zA-Z]|[ivx]{2,4}|[IVX]{2,4})[.)]"
_BULLET = re.compile(rf"^( *)(?:[•◦▪▫‣·●○■►➢➤✓\u2043\uf0b7] *|(?:[-*+]|->|{_COUNTER}) +)", re.M)
_DECIMAL_COMMA = re.compile(r"(?<![\d,.])(\d+),(?=\d{1,2}(?!,?\d))")


def plain(agenda: str) -> str:
    """The same lines, with one kind of line end, bullet, dash and quotation mark."""
    text = re.sub(r"\r\n?", "\n", agenda).translate(_CHARACTERS).expandtabs(4)
    text = re.sub(r"(?<![^\s:(])\u2014(?=[\d\s])|(?<=\d)\u2014(?=\d)", "-", text)
    text = _DECIMAL_COMMA.sub(r"\1.", dedent(_unfenced(text)).replace("\u2014", " - "))
    # "-2 or more" opens an item only in an agenda that leaves out that space elsewhere too.
    if re.search(r"^ *-[A-Z*]", text, re.M):
        text = re.sub(r"(?m)^( *)-(?=[\w*])", r"\1- ", text)
    return _BULLET.sub(r"\1- ", text)


def _unfenced(text: str) -> str:
    """An agenda that was copied from a chat is often one block of code."""
    whole = text.strip()
    is_fenced = whole.startswith("```") and whole.endswith("```") and whole.count("```") == 2
    return re.sub(r"```\w*", "", text) if is_fenced else text
