"""Numbered passages. The model cites numbers, so a quote is always the document's own text."""

import re
from collections.abc import Iterable, Sequence

from holistic.text.sentences import sentence_ends

Offsets = tuple[int, int]

MAX_PASSAGE_CHARS = 400

_PIECE = re.compile(
    rf"\S(?:.{{0,{MAX_PASSAGE_CHARS - 2}}}\S)?(?=\s|$)|\S{{1,{MAX_PASSAGE_CHARS}}}", re.DOTALL
)


def split(text: str) -> list[Offsets]:
    """Sentences and lines, long ones broken between words. Only white space is left out."""
    ends = sentence_ends(text)
    return [
        piece.span()
        for start, end in zip([0, *ends], [*ends, len(text)], strict=True)
        for piece in _PIECE.finditer(text, start, end)
    ]


def numbered(text: str, passages: Sequence[Offsets]) -> str:
    return "\n".join(
        f"[{number}] {' '.join(text[start:end].splitlines())}"
        for number, (start, end) in enumerate(passages, start=1)
    )


def cited(passages: Sequence[Offsets], numbers: Iterable[int]) -> list[Offsets]:
    """The spans of these passages in reading order, with neighbours joined."""
    chosen = set(numbers)
    spans: list[Offsets] = []
    for number in sorted(chosen):
        start, end = passages[number - 1]
        if number - 1 in chosen:
            start, _ = spans.pop()
        spans.append((start, end))
    return spans
