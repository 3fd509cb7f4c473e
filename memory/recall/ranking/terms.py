"""The terms by which a query and a message are matched."""

from collections.abc import Iterable

from holistic.text.words import stem, words
from memory.recall.ranking.vocabulary import BASE_FORMS, STOP_WORDS

LONGEST_WORD = 40
PREFIX_LENGTH = 4


def search_words(text: str) -> list[str]:
    return [word[:LONGEST_WORD] for word in words(text, pairs=True)]


def topic_stems(folded: Iterable[str]) -> list[str]:
    """The stems of the words that carry meaning."""
    return [stem(BASE_FORMS.get(word, word)) for word in folded if word not in STOP_WORDS]


def topic_of(text: str) -> set[str]:
    return set(topic_stems(search_words(text)))


def prefixes(stemmed: Iterable[str]) -> list[str]:
    """Prefixes also match short forms, typing mistakes and languages that have no stemmer here."""
    return [f"{term[:PREFIX_LENGTH]}*" for term in stemmed]
