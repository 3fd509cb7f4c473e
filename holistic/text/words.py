"""The tokenizer: text in any script as words and stems, for matching them as people mean them.

Forgotten facts are stored as hashes of these stems, so a change here can let one come back.
"""

import functools
import re
import unicodedata

from py_rust_stemmers import SnowballStemmer

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: spaces don't mark off their words or endings.
QUOTED = re.compile(r"""(?<!\w)['"\u2018\u201c].{1,300}?['"\u2019\u201d](?!\w)""")
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17d3\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af"
    "\U00020000-\U000323af"
)
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # `\w` leaves out their vowel signs.
_EMOJI = "\u2600-\u27bf\U0001f300-\U0001faff"
_TOKEN = rf"(?:[^\W_]|[{_UNSPACED}{_INDIC}])+|[{_EMOJI}]"
_BY_SCRIPT = re.compile(rf"([{_UNSPACED}]+)|([^{_UNSPACED}]+)")
# The soft hyphen, accents, Hebrew and Arabic vowel points, and the Arabic stretching stroke.
_OPTIONAL_MARKS = re.compile(
    "[\u00ad\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u0640\u064b-\u065f\u0670]"
)
_ARABIC_ARTICLE = re.compile("^[وف]?(?:[بك]?ال|لل)(?=...)")
_STEMMERS = {"LATIN": "english", "CYRILLIC": "russian", "ARABIC": "arabic", "GREEK": "greek"}


def fold(text: str) -> str:
    """Without the differences of case, width and accent that people type at random."""
    if text.isascii():
        return text.lower()
    # The breve is part of a letter that the Russian stemmer needs.
    pieces = unicodedata.normalize("NFKC", text).casefold().split("й")
    bare = (_OPTIONAL_MARKS.sub("", unicodedata.normalize("NFD", piece)) for piece in pieces)
    return unicodedata.normalize("NFC", "й".join(bare))


def tokens(text: str, *, punctuation: str | None = None) -> list[str]:
    """Each folded run of letters and digits, each emoji, and each match of `punctuation`."""
    return re.findall(f"{_TOKEN}|{punctuation}" if punctuation else _TOKEN, fold(text))


def words(text: str, *, pairs: bool = False) -> list[str]:
    """The tokens, but in a script that is written without spaces each character is a word.

    With `pairs`, each two neighbouring characters of such a script are a word too.
    """
    found: list[str] = []
    for token in tokens(text):
        for unspaced, word in _BY_SCRIPT.findall(token):
            found.extend(unspaced or [word])
            if pairs:
                found.extend(unspaced[at : at + 2] for at in range(len(unspaced) - 1))
    return found


def stems(text: str) -> tuple[str, ...]:
    return tuple(map(_cached_stem, words(text)))


def stem(word: str, language: str | None = None) -> str:
    """The stem of a folded word, in `language` or else in the main language of its script."""
    language = language or _STEMMERS.get(unicodedata.name(word[0], "").partition(" ")[0])
    if language == "arabic":
        word = _ARABIC_ARTICLE.sub("", word)
    return str(_stemmer(language).stem_word(word)) if language else word


_cached_stem = functools.lru_cache(maxsize=50_000)(stem)


@functools.cache
def _stemmer(language: str) -> SnowballStemmer:
    return SnowballStemmer(language)


def run_together(text: str) -> str:
    """Only its letters and digits, in one case: "First-hand" and "firsthand" are the same."""
    return "".join(filter(str.isalnum, text.casefold()))
