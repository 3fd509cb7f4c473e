"""Numbered passages. The model cites numbers, so a quote is always the document's own text."""

import re
from collections.abc import Iterable, Sequence

Span = tuple[int, int]

MAX_PASSAGE_CHARS = 400

_END = re.compile(r"""[.!?…]["'\u201d\u2019)]*(?=\s)|[\u3002\uff01\uff1f\n\r]""")
_ABBREVIATION = re.compile(r"\b(?:[A-Z]|Mrs?|Ms|Dr|St|vs|e\.g|i\.e)\.$")
_PIECE = re.compile(
    rf"\S(?:.{{0,{MAX_PASSAGE_CHARS - 2}}}\S)?(?=\s|$)|\S{{1,{MAX_PASSAGE_CHARS}}}", re.DOTALL
)


def split(text: str) -> list[Span]:
    """Sentences and lines, long ones broken between words. Only white space is left out."""
    ends = [
        found.end()
        for found in _END.finditer(text)
        if not _ABBREVIATION.search(text, max(0, found.end() - 5), found.end())
    ]
    return [
        piece.span()
        for start, end in zip([0, *ends], [*ends, len(text)], strict=True)
        for piece in _PIECE.finditer(text, start, end)
    ]


def numbered(text: str, passages: Sequence[Span]) -> str:
    return "\n".join(
        f"[{number}] {' '.join(text[start:end].splitlines())}"
        for number, (start, end) in enumerate(passages, start=1)
    )


def cited(passages: Sequence[Span], numbers: Iterable[int]) -> list[Span]:
    """The spans of these passages in reading order, with neighbours joined."""
    chosen = set(numbers)
    spans: list[Span] = []
    for number in sorted(chosen):
        start, end = passages[number - 1]
        if number - 1 in chosen:
            start, _ = spans.pop()
        spans.append((start, end))
    return spans
