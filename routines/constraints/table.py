"""The table of terms, indexed to find them in a text."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain

from holistic.text import words as tokenizer
from routines.common.choices import Effort, TermKind
from routines.constraints.limits import STRAINS, Limits

# Movements that count as these show a task's effort when nothing else does.
HARD_EXERCISE, MODERATE_EXERCISE = "hard exercise", "moderate exercise"
# The terms for words that speak of food or exercise, but name none.
EATING = "eating"
EXERCISING = "exercising"
SHORTEST_GUESSED, LONGEST_GUESSED = 5, 30

_INVISIBLE = re.compile("[\u00ad\u200b-\u200d\u2060\ufeff]")
_POSSESSIVE = re.compile(r"['\u2019]s\b|(?<=n)['\u2019](?=t\b)")
_PUNCTUATION = r"[,.;:!?()\n/&+]"


@dataclass(frozen=True)
class Term:
    """`counts_as` is what a food contains or belongs to, or the strains of a movement.

    `limits` are those of a constraint that names the term.
    """

    name: str
    kind: TermKind
    other_names: tuple[str, ...] = ()
    counts_as: tuple[str, ...] = ()
    limits: Limits = field(default_factory=Limits)
    needs_review: bool = False

    @property
    def when_named(self) -> Limits:
        """No edit of the table gives a medical condition more than light exercise."""
        if self.kind == TermKind.FOOD:
            return self.limits | Limits(avoid_foods=frozenset({self.name}))
        if self.kind == TermKind.MOVEMENT:
            return self.limits or Limits(avoid_strains=frozenset({self.name}))
        if self.kind == TermKind.CONDITION:
            return self.limits | Limits(max_effort=Effort.LIGHT)
        return self.limits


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
    return tuple(map(_stem, words))


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    return tokenizer.stem(word, "english")


def is_latin(text: str) -> bool:
    return all(letter < "\u0250" for letter in tokenizer.fold(text) if letter.isalpha())


def _singular(words: list[str]) -> list[str]:
    return [word.removesuffix("s") for word in words]


def _is_a_form_of(word: str, spelling: str) -> bool:
    """The word "running" is a form of "run", but "bowl" is not one of "bowling"."""
    return word == spelling or not spelling.endswith(("ing", "ism", "ness", "ity"))


def _with_a_letter_dropped(word: str) -> set[str]:
    return {word, *(word[:at] + word[at + 1 :] for at in range(len(word)))}


class Phrases:
    """The longest phrase wins, so "oat milk" is not milk and "run errands" is not a run."""

    def __init__(self, terms: Iterable[Term]) -> None:
        self._spellings: dict[tuple[str, ...], list[tuple[list[str], Term]]] = defaultdict(list)
        self._longest: dict[str, int] = defaultdict(int)
        for term in terms:
            for words in filter(None, map(split, (term.name, *term.other_names))):
                phrase = stems(words)
                self._spellings[phrase].append((words, term))
                self._longest[phrase[0]] = max(self._longest[phrase[0]], len(phrase))

    def named(self, name: str) -> tuple[Term, ...]:
        return self._spelt(split(name))

    def _spelt(self, words: list[str]) -> tuple[Term, ...]:
        """An exact spelling comes before one that shares its stems: "many" is not "maní"."""
        alike = self._spellings.get(stems(words), ())
        found = [term for spelling, term in alike if _singular(spelling) == _singular(words)] or [
            term
            for spelling, term in alike
            if term.kind == TermKind.HARMLESS or all(map(_is_a_form_of, words, spelling))
        ]
        return tuple({term.name: term for term in found}.values())

    def spelt_like(self, word: str) -> list[Term]:
        """The terms that a word is a slip or two away from. It is a guess, fit only to tighten."""
        if not SHORTEST_GUESSED <= len(word) <= LONGEST_GUESSED:
            return []
        forms = _with_a_letter_dropped(word) | _with_a_letter_dropped(word.removesuffix("s"))
        return list(dict.fromkeys(t for form in sorted(forms) for t in self._near.get(form, ())))

    @cached_property
    def _near(self) -> dict[str, list[Term]]:
        near = defaultdict(list)
        for words, term in chain.from_iterable(self._spellings.values()):
            spelling = "".join(words)
            if len(spelling) >= SHORTEST_GUESSED and term.name not in (EATING, EXERCISING):
                for form in _with_a_letter_dropped(spelling):
                    near[form].append(term)
        return near

    def read(self, words: list[str]) -> Iterator[Mention]:
        at = 0
        while at < len(words):
            end = min(len(words), at + max(1, self._longest.get(_stem(words[at]), 0)))
            while not (terms := self._spelt(words[at:end])) and end > at + 1:
                end -= 1
            yield Mention(" ".join(words[at:end]), terms)
            at = end


class Table:
    def __init__(self, terms: Iterable[Term] = ()) -> None:
        self.terms = tuple(terms)
        self._by_name = {term.name: term for term in self.terms}
        self._counts_as: dict[str, frozenset[str]] = {}
        self.foods = self._of(TermKind.FOOD)
        self.movements = self._of(TermKind.MOVEMENT)
        self.in_tasks = self._of(TermKind.FOOD, TermKind.MOVEMENT, TermKind.HARMLESS)
        self.in_constraints = self._of(*set(TermKind) - {TermKind.HARMLESS})

    def _of(self, *kinds: TermKind) -> Phrases:
        return Phrases(term for term in self.terms if term.kind in kinds)

    def get(self, name: str) -> Term | None:
        return self._by_name.get(name)

    def knows_food(self, name: str) -> bool:
        return name in self._by_name or bool(self.foods.named(name))

    def counts_as(self, name: str) -> frozenset[str]:
        """The name and all that it leads to: feta is cheese, lactose and dairy."""
        if name not in self._counts_as:
            found, waiting = set(), [name]
            while waiting:
                if (each := waiting.pop()) not in found:
                    found.add(each)
                    for part in term.counts_as if (term := self.get(each)) else ():
                        # Staff may have written any of a term's names.
                        is_exact = part in self._by_name or part in STRAINS
                        named = () if is_exact else self.in_tasks.named(part)
                        waiting += [part, *(other.name for other in named)]
            self._counts_as[name] = frozenset(found)
        return self._counts_as[name]
