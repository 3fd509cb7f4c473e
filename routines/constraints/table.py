"""The table of terms, indexed to find them in a text."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from holistic.text import words as tokenizer
from routines.constraints.limits import Limits

# Movements that count as these show a task's effort when nothing else does.
HARD_EXERCISE, MODERATE_EXERCISE = "hard exercise", "moderate exercise"
# The term for words that speak of food, but name none.
EATING = "eating"

_INVISIBLE = re.compile("[\u00ad\u200b-\u200d\u2060\ufeff]")
_POSSESSIVE = re.compile(r"['\u2019]s\b|(?<=n)['\u2019](?=t\b)")
_PUNCTUATION = r"[,.;:!?()\n/&+]"


class Kind(StrEnum):
    FOOD = "food"
    MOVEMENT = "movement"
    DIET = "diet"
    INJURY = "injury"
    CONDITION = "condition"
    HARMLESS = "harmless"


@dataclass(frozen=True)
class Term:
    """`counts_as` is what a food contains or belongs to, or the strains of a movement.

    `limits` are those of a constraint that names the term.
    """

    name: str
    kind: Kind
    other_names: tuple[str, ...] = ()
    counts_as: tuple[str, ...] = ()
    limits: Limits = field(default_factory=Limits)
    needs_review: bool = False


@dataclass(frozen=True)
class Mention:
    """A phrase of the table, or else one word with no `terms`."""

    text: str
    terms: tuple[Term, ...] = ()


def split(text: str) -> list[str]:
    """Folded words, and the punctuation that ends a phrase."""
    plain = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text)).casefold()
    plain = _POSSESSIVE.sub("", plain).replace("œ", "oe")
    return tokenizer.tokens(plain, punctuation=_PUNCTUATION)


def stems(words: Iterable[str]) -> tuple[str, ...]:
    return tuple(tokenizer.stem(word, "english") for word in words)


class Phrases:
    """The longest phrase wins, so "oat milk" is not milk and "run errands" is not a run."""

    def __init__(self, terms: Iterable[Term]) -> None:
        self._terms: dict[tuple[str, ...], list[Term]] = defaultdict(list)
        self._longest: dict[str, int] = defaultdict(int)
        self.spellings: dict[str, Term] = {}
        for term in terms:
            for name in (term.name, *term.other_names):
                if (phrase := stems(words := split(name))) and term not in self._terms[phrase]:
                    self._terms[phrase].append(term)
                    self._longest[phrase[0]] = max(self._longest[phrase[0]], len(phrase))
                    self.spellings.setdefault(" ".join(words), term)

    def named(self, name: str) -> tuple[Term, ...]:
        return tuple(self._terms.get(stems(split(name)), ()))

    def read(self, words: Sequence[str]) -> Iterator[Mention]:
        stemmed, at = stems(words), 0
        while at < len(words):
            end = min(len(words), at + max(1, self._longest.get(stemmed[at], 0)))
            while end > at + 1 and stemmed[at:end] not in self._terms:
                end -= 1
            yield Mention(" ".join(words[at:end]), tuple(self._terms.get(stemmed[at:end], ())))
            at = end


class Table:
    def __init__(self, terms: Iterable[Term] = ()) -> None:
        self.terms = tuple(terms)
        self._by_name = {term.name: term for term in self.terms}
        self._counts_as: dict[str, frozenset[str]] = {}
        self.foods = self._of(Kind.FOOD)
        self.in_tasks = self._of(Kind.FOOD, Kind.MOVEMENT, Kind.HARMLESS)
        self.in_constraints = self._of(*set(Kind) - {Kind.HARMLESS})

    def _of(self, *kinds: Kind) -> Phrases:
        return Phrases(term for term in self.terms if term.kind in kinds)

    def get(self, name: str) -> Term | None:
        return self._by_name.get(name)

    def counts_as(self, name: str) -> frozenset[str]:
        """The name and all that it leads to: feta is cheese, lactose and dairy."""
        if name not in self._counts_as:
            found, waiting = set(), [name]
            while waiting:
                if (each := waiting.pop()) not in found:
                    found.add(each)
                    waiting += term.counts_as if (term := self.get(each)) else ()
            self._counts_as[name] = frozenset(found)
        return self._counts_as[name]
