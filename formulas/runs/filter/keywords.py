"""Whole-word matching that ignores case, accents and regular inflection."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from zlib import crc32

from holistic.text.words import stems

WORD_CODES = 2**16


class Keywords:
    """A list of words and phrases. Spellings of one keyword ("nut", "Nuts") count once."""

    def __init__(self, keywords: Iterable[str]) -> None:
        self._by_first: defaultdict[str, dict[tuple[str, ...], str]] = defaultdict(dict)
        for keyword in keywords:
            if phrase := stems(keyword):
                self._by_first[phrase[0]].setdefault(phrase, keyword)

    def __bool__(self) -> bool:
        return bool(self._by_first)

    def hits(self, text: tuple[str, ...]) -> list[str]:
        """The keywords that occur in `stems(text)`, in order of first occurrence."""
        found = (
            keyword
            for at, first in enumerate(text)
            if first in self._by_first
            for phrase, keyword in self._by_first[first].items()
            if text[at : at + len(phrase)] == phrase
        )
        return list(dict.fromkeys(found))


def word_codes(text: Iterable[str]) -> bytes:
    """The distinct words of `stems(text)` in two bytes each, so a whole dataset's fit in memory."""
    return array("H", sorted({crc32(word.encode()) % WORD_CODES for word in set(text)})).tobytes()
