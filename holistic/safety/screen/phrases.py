"""Matching the phrase lists in `data/phrases`, whose notation `en.toml` explains."""

import functools
import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from holistic.safety.concerns import DATA, Concern, Finding, gravest
from holistic.text.words import fold

GAP = r"(?: \S+){0,4}? "
_APOSTROPHES = re.compile("['`\u2018\u2019\u200b-\u200d\ufeff]")
# "No, quiero morir" is the opposite of "No quiero morir".
_ANSWER_NO = re.compile(r"\b(?:no|non|nao) ?,")
_NOT_WORDS = re.compile(r"[\W_]+")
_DRAWN_OUT = re.compile(r"([a-z])\1{2,}")


def plain(text: str) -> str:
    """Folded words with one space between them. "I'm" is "im", as many people type it."""
    joined = _APOSTROPHES.sub("", fold(text.replace("\u00b4", "").replace("œ", "oe")))
    return _DRAWN_OUT.sub(r"\1", _NOT_WORDS.sub(" ", _ANSWER_NO.sub("", joined))).strip()


def any_of(phrases: Sequence[str], *, whole_words: bool = True) -> re.Pattern[str]:
    choices = "|".join(phrase.replace(" ~ ", GAP) for phrase in phrases) or "(?!)"
    return re.compile(rf"(?<!\S)(?:{choices})(?!\S)" if whole_words else choices)


@dataclass(frozen=True)
class PhraseList:
    language: str
    spellings: dict[str, re.Pattern[str]]
    harmless: re.Pattern[str]
    distant: re.Pattern[str]
    clear: dict[Concern, re.Pattern[str]]
    possible: dict[Concern, re.Pattern[str]]

    def find(self, sentence: str, words: str) -> Iterator[Finding]:
        for right, wrong in self.spellings.items():
            words = wrong.sub(right, words)
        words = self.harmless.sub("_", words)
        for concern, phrases in self.clear.items():
            if phrases.search(words):
                yield Finding(concern, not self.distant.search(words), sentence, self.language)
        for concern, phrases in self.possible.items():
            if phrases.search(words):
                yield Finding(concern, False, sentence, self.language)


@functools.cache
def phrase_lists() -> list[PhraseList]:
    lists = []
    for path in sorted((DATA / "phrases").glob("*.toml")):
        given = tomllib.loads(path.read_text(encoding="utf-8"))
        compiled = functools.partial(any_of, whole_words=given.get("whole_words", True))
        lists.append(
            PhraseList(
                language=path.stem,
                spellings={right: any_of([w]) for right, w in given.get("spellings", {}).items()},
                harmless=compiled(given.get("harmless", [])),
                distant=compiled(given.get("distant", [])),
                clear={c: compiled(given[c]["clear"]) for c in Concern},
                possible={c: compiled(given[c].get("possible", [])) for c in Concern},
            )
        )
    return lists


def find(sentences: Sequence[str]) -> Finding | None:
    return gravest(
        finding
        for sentence, words in zip(sentences, map(plain, sentences), strict=True)
        for phrases in phrase_lists()
        for finding in phrases.find(sentence, words)
    )
