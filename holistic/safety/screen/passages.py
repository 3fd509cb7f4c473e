"""Cutting a text into short passages, so that one line in a long message is not drowned."""

from itertools import pairwise
from typing import TypeVar

from holistic.text.sentences import sentence_ends

MOST_WORDS = 30
MOST_WORDS_WHOLE = 45
MOST_CHARACTERS = 300

Cut = TypeVar("Cut", str, list[str])


def sentences(text: str) -> list[str]:
    """One that runs on is cut into pieces that overlap by half."""
    ends = [0, *sentence_ends(text, initials=False), len(text)]
    found = (text[start:end].split() for start, end in pairwise(ends))
    pieces = (piece for words in found for piece in _windows(words, MOST_WORDS))
    texts = (cut for piece in pieces for cut in _windows(" ".join(piece), MOST_CHARACTERS))
    return list(dict.fromkeys(filter(None, texts)))


def passages(text: str) -> list[str]:
    """Its sentences and, if it is short, the whole: some alarm only when they are read together."""
    words = text.split()
    whole = [" ".join(words)] if 0 < len(words) <= MOST_WORDS_WHOLE else []
    return list(dict.fromkeys([*sentences(text), *whole]))


def _windows(whole: Cut, size: int) -> list[Cut]:
    step = size // 2
    return [whole[start : start + size] for start in range(0, max(1, len(whole) - step), step)]
