"""Whole-word matching that ignores case, accents and English inflection."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from py_rust_stemmers import SnowballStemmer

# Scripts written without spaces, and emoji, count each character as a word.
_ALONE = "\u2600-\u27bf\u3040-\u30ff\u3400-\u9fff\U0001f300-\U0001faff"
_WORD = re.compile(f"[{_ALONE}]|[^\\W_{_ALONE}]+")
_ACCENT = re.compile("[\u0300-\u036f\u00ad]")
_stem = lru_cache(maxsize=50_000)(SnowballStemmer("english").stem_word)


def words(text: str) -> list[str]:
    return _WORD.findall(_ACCENT.sub("", unicodedata.normalize("NFKD", text)).casefold())


def stems(text: str) -> tuple[str, ...]:
    return tuple(map(_stem, words(text)))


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
            for at, stem in enumerate(text)
            if stem in self._by_first
            for phrase, keyword in self._by_first[stem].items()
            if text[at : at + len(phrase)] == phrase
        )
        return list(dict.fromkeys(found))
