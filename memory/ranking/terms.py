"""Text in any script, cut into the terms that are matched."""

import functools
import re
import unicodedata
from collections.abc import Iterable

from py_rust_stemmers import SnowballStemmer

from memory.ranking.vocabulary import BASE_FORMS, STOP_WORDS

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: spaces don't mark off their words or endings.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17d3\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af"
    "\U00020000-\U000323af"
)
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # `\w` leaves out their vowel signs.
_EMOJI = "\u2600-\u27bf\U0001f300-\U0001faff"
_RUN = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[{_INDIC}])+|[{_EMOJI}])")
# Accents, Hebrew and Arabic vowel points, and the Arabic stretching stroke.
_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u0640\u064b-\u065f\u0670]")
_ARABIC_ARTICLE = re.compile("^[وف]?(?:[بك]?ال|لل)(?=...)")
_STEMMERS = {"LATIN": "english", "CYRILLIC": "russian", "ARABIC": "arabic", "GREEK": "greek"}
LONGEST_WORD = 40
PREFIX_LENGTH = 4


def fold(text: str) -> str:
    """Without the differences of case, width and accent that people type at random."""
    # The breve is part of a letter that the Russian stemmer needs.
    pieces = unicodedata.normalize("NFKC", text).casefold().split("й")
    bare = (_OPTIONAL_MARKS.sub("", unicodedata.normalize("NFD", piece)) for piece in pieces)
    return unicodedata.normalize("NFC", "й".join(bare))


def words(text: str) -> list[str]:
    """Folded words. A script without spaces gives each character and each neighbouring pair."""
    found: list[str] = []
    for unspaced, word in _RUN.findall(fold(text)):
        if word:
            found.append(word[:LONGEST_WORD])
        else:
            found.extend(unspaced)
            found.extend(unspaced[at : at + 2] for at in range(len(unspaced) - 1))
    return found


def stems(folded: Iterable[str]) -> list[str]:
    """The stems of the words that carry meaning."""
    return [stem(word) for word in folded if word not in STOP_WORDS]


def topic_of(text: str) -> set[str]:
    return set(stems(words(text)))


def prefixes(stemmed: Iterable[str]) -> list[str]:
    """A looser match, for short forms, slips and the languages that have no stemmer here."""
    return [f"{term[:PREFIX_LENGTH]}*" for term in stemmed]


def stem(word: str) -> str:
    language = _STEMMERS.get(unicodedata.name(word[0], "").partition(" ")[0])
    if language is None:
        return word
    return str(_stemmer(language).stem_word(_ARABIC_ARTICLE.sub("", BASE_FORMS.get(word, word))))


@functools.cache
def _stemmer(language: str) -> SnowballStemmer:
    return SnowballStemmer(language)
