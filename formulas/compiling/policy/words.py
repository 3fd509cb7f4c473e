"""Words and numbers of an English agenda, in a form that can be compared."""

import re
import unicodedata
from collections import Counter
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

from holistic.text.sentences import sentence_ends
from holistic.text.words import stem, tokens

NUMBER = r"(?:\d{1,9}(?:,\d{3}){0,3}(?:\.\d{1,9})?|\.\d{1,9})"
_UNITS = "one|two|three|four|five|six|seven|eight|nine"
_TEENS = "ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen"
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_WORTH = (
    {word: n for n, word in enumerate(f"zero|{_UNITS}|{_TEENS}".split("|"))}
    | {word: 10 * n for n, word in enumerate(_TENS.split("|"), start=2)}
    | {"a": 1, "dozen": 12, "hundred": 100}
)
_OPENING = re.compile(
    r"(?<=[.!?]) [*\"']*[A-Z]|(?<=\w{3}[.!?])(?<!approx\.)(?<!\bmin\.)(?<!\bmax\.) \d"
)
SPELLED = re.compile(
    rf"\b((?:{_TENS})(?:[- ](?:{_UNITS}))?|{_TEENS}|{_UNITS}|zero|a(?= dozen\b| hundred\b))"
    r"(?: (dozen|hundred))?\b(?!-)",
    re.I | re.ASCII,
)


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    # "Severity" names a field and "severe" one of its values: they must stay apart.
    return word if word.endswith("ity") else stem(word, "english")


def _unaccented(text: str) -> str:
    if text.isascii():
        return text
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


def stems(text: str) -> list[str]:
    """Every word's stem, in order, whatever its case, accents or separators."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", _unaccented(text)).casefold()
    text = text.replace("n't", " not")
    return [_stem(word) for word in tokens(text.replace("'s", "")) if word[0].isalnum()]


SMALL_WORDS = frozenset(
    stems(
        "a an the of in on at to for by with as is are was were be been being it its this that "
        "these those there their they has have had do does did and or if when whether which who "
        "about from any all each every s"
    )
)
NEGATIONS = frozenset(stems("no not non none never without neither nor"))
_BLANKS = NEGATIONS | frozenset(stems("unknown unclear unspecified other na false neutral absent"))


def content(text: str) -> set[str]:
    return set(stems(text)) - SMALL_WORDS


def is_blank(label: str) -> bool:
    """Whether a value says that nothing applies, as "No reaction" and "Unknown" do."""
    words = stems(label)
    return words == ["n", "a"] or not _BLANKS.isdisjoint(words[:1])


def split_aside(text: str) -> tuple[str, str]:
    """The text without its bracketed remarks, and those remarks."""
    kept: list[str] = []
    aside: list[str] = []
    depth = 0
    for piece in re.split(r"([()])", text):
        if piece == "(":
            aside.append(piece if depth else " ")
            depth += 1
        elif piece == ")" and depth:
            depth -= 1
            aside.append(piece if depth else "")
        else:
            (aside if depth else kept).append(piece)
    return " ".join("".join(kept).split()), "".join(aside).strip()


def bare(label: str) -> str:
    return split_aside(label)[0] or label


def sentences(text: str) -> list[str]:
    """In an agenda, "approx. 5" ends no sentence, and "tier A." does."""
    ends = [at for at in sentence_ends(text, initials=False) if _OPENING.match(text, at)]
    return [text[space + 1 : end] for space, end in pairwise([-1, *ends, len(text)])]


def with_digits(text: str) -> str:
    def digits(found: re.Match[str]) -> str:
        count = sum(_WORTH[word] for word in re.split("[- ]", found[1].lower()))
        return str(count * _WORTH[(found[2] or "one").lower()])

    return SPELLED.sub(digits, text)


def number(text: str) -> Fraction:
    return Fraction(text.replace(",", "").replace(" ", ""))


def show(value: Fraction | int) -> str:
    """A number as people write it: 15, 7.5."""
    return str(value) if value.denominator == 1 else f"{float(value):.10f}".rstrip("0")


def identifier(label: str) -> str:
    words = re.findall(r"[A-Z0-9]+", _unaccented(bare(label)).upper().replace("'", ""))
    name = "_".join(words)
    name = (name if len(name) <= 48 else name[:49].rpartition("_")[0]) or "FIELD"
    return f"IS_{name}" if name[0].isdigit() else name


def key_words(values: list[str]) -> dict[str, set[str]]:
    """What tells each value from the others: "mild" for "Mild incident"."""
    words = {value: content(bare(value)) or set(stems(value)) for value in values}
    uses = Counter(word for found in words.values() for word in found)
    shared = {word for word, count in uses.items() if count > max(1, len(values) / 2)}
    nouns = Counter(word for value in values for word in stems(bare(value))[-1:])
    shared |= {noun for noun, count in nouns.items() if count > 1 and {noun} not in words.values()}
    return {
        value: found - shared if found - shared - NEGATIONS else found
        for value, found in words.items()
    }
