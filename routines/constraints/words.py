"""Text as word stems, and phrases found among them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from holistic.text import words as tokenizer

T = TypeVar("T")

_PUNCTUATION = r"[,.;:!?()\n/&\u2013\u2014]|(?<=\s)-(?=\s)"
# Accents, apostrophes and invisible joiners, none of which divide a word.
_SILENT = re.compile(r"[\u0300-\u036f\u00ad\u200b-\u200d]|['\u2019](?:s\b)?")
# An emoji must not break up a phrase. Dividing words at the vowel signs of scripts such as Hindi
# and Thai lets a constraint match their other forms, for which there is no stemmer.
_SIGNS = re.compile(r"[^\w\s\x00-\x7f\u2013\u2014]")
_SHARED_FREE = re.compile(r"(?<=\w)-(?=(?:,| and| or) [\w ,-]{1,40}-free\b)")


def split(text: str) -> list[str]:
    """Lower-case words, and the punctuation that ends a phrase."""
    plain = _SILENT.sub("", unicodedata.normalize("NFKD", text).casefold())
    # "nut- and dairy-free" is "nut-free and dairy-free".
    plain = _SHARED_FREE.sub("-free", plain) if "-free" in plain else plain
    return tokenizer.tokens(_SIGNS.sub("_", plain), punctuation=_PUNCTUATION)


def stem(words: list[str]) -> tuple[str, ...]:
    return tuple(tokenizer.stem(word, "english") for word in words)


def stems(text: str) -> tuple[str, ...]:
    return stem(split(text))


@dataclass(frozen=True)
class Match(Generic[T]):
    start: int
    end: int
    value: T

    def within(self, other: "Match[Any]") -> bool:
        return other.start <= self.start and self.end <= other.end


class Phrases(Generic[T]):
    """Phrases by their first word, so that a search costs the same however many there are."""

    def __init__(self, phrases: Iterable[tuple[str, T]]) -> None:
        self._by_first: dict[str, list[tuple[tuple[str, ...], T]]] = defaultdict(list)
        for phrase, value in phrases:
            if words := stems(phrase):
                self._by_first[words[0]].append((words, value))

    def first_words(self, values: Container[T]) -> set[str]:
        """Of the phrases that stand for any of these values."""
        phrases = self._by_first.items()
        return {word for word, each in phrases if any(value in values for _, value in each)}

    def find(self, text: Sequence[str]) -> Iterator[Match[T]]:
        for start, word in enumerate(text):
            for words, value in self._by_first.get(word, ()):
                if tuple(text[start : start + len(words)]) == words:
                    yield Match(start, start + len(words), value)
