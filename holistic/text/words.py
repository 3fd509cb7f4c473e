"""Words in any script, for matching them as people mean them. Imports no Django."""

import functools
import re
import unicodedata

from py_rust_stemmers import SnowballStemmer

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: spaces don't mark off their words or endings.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17d3\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af"
    "\U00020000-\U000323af"
)
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # `\w` leaves out their vowel signs.
_EMOJI = "\u2600-\u27bf\U0001f300-\U0001faff"
_RUN = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[{_INDIC}])+|[{_EMOJI}])")
# The soft hyphen, accents, Hebrew and Arabic vowel points, and the Arabic stretching stroke.
_OPTIONAL_MARKS = re.compile(
    "[\u00ad\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u0640\u064b-\u065f\u0670]"
)
_ARABIC_ARTICLE = re.compile("^[وف]?(?:[بك]?ال|لل)(?=...)")
_STEMMERS = {"LATIN": "english", "CYRILLIC": "russian", "ARABIC": "arabic", "GREEK": "greek"}


def fold(text: str) -> str:
    """Without the differences of case, width and accent that people type at random."""
    # The breve is part of a letter that the Russian stemmer needs.
    pieces = unicodedata.normalize("NFKC", text).casefold().split("й")
    bare = (_OPTIONAL_MARKS.sub("", unicodedata.normalize("NFD", piece)) for piece in pieces)
    return unicodedata.normalize("NFC", "й".join(bare))


def runs(text: str) -> list[tuple[str, str]]:
    """Folded pairs, in which one part is empty: a stretch of an unspaced script, or a word."""
    return _RUN.findall(fold(text))


def stem(word: str) -> str:
    """The stem of a folded word, by the main language of its script."""
    language = _STEMMERS.get(unicodedata.name(word[0], "").partition(" ")[0])
    if language is None:
        return word
    return str(_stemmer(language).stem_word(_ARABIC_ARTICLE.sub("", word)))


@functools.cache
def _stemmer(language: str) -> SnowballStemmer:
    return SnowballStemmer(language)


def run_together(text: str) -> str:
    """Only its letters and digits, in one case: "First-hand" and "firsthand" are the same."""
    return "".join(filter(str.isalnum, text.casefold()))
