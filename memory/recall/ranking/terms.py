"""Text in any script, cut into the terms that are matched."""

from collections.abc import Iterable

from holistic.text.words import runs, stem
from memory.recall.ranking.vocabulary import BASE_FORMS, STOP_WORDS

LONGEST_WORD = 40
PREFIX_LENGTH = 4


def words(text: str) -> list[str]:
    """Folded words. A script without spaces gives each character and each neighbouring pair."""
    found: list[str] = []
    for unspaced, word in runs(text):
        if word:
            found.append(word[:LONGEST_WORD])
        else:
            found.extend(unspaced)
            found.extend(unspaced[at : at + 2] for at in range(len(unspaced) - 1))
    return found


def stems(folded: Iterable[str]) -> list[str]:
    """The stems of the words that carry meaning."""
    return [stem(BASE_FORMS.get(word, word)) for word in folded if word not in STOP_WORDS]


def topic_of(text: str) -> set[str]:
    return set(stems(words(text)))


def prefixes(stemmed: Iterable[str]) -> list[str]:
    """A looser match, for short forms, slips and the languages that have no stemmer here."""
    return [f"{term[:PREFIX_LENGTH]}*" for term in stemmed]
