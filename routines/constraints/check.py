"""Which of a member's constraints a task breaks."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from routines.constraints.groups import Group, index_groups
from routines.constraints.negation import ruled_out
from routines.constraints.parsing import read_constraint
from routines.constraints.words import Phrases, split, stem

LABEL_LENGTH = 200


@dataclass(frozen=True)
class Constraint:
    key: str
    value: str
    id: str = ""

    def __str__(self) -> str:
        return f"{self.key}: {self.value}"[:LABEL_LENGTH]


@dataclass(frozen=True)
class Breach:
    """`term` is what the task says. `group` is None when the constraint's own word matched."""

    constraint: Constraint
    group: str | None
    term: str

    def __str__(self) -> str:
        """To follow a task's title."""
        return f"breaks the constraint “{self.constraint}” ({self.term})"


class Checker:
    """Build one for a member, then ask it about any number of tasks."""

    def __init__(self, constraints: Iterable[Constraint], groups: Iterable[Group]) -> None:
        self.constraints = tuple(constraints)
        self._index = index_groups(tuple(groups))
        self._readings = {c: read_constraint(c.key, c.value, self._index) for c in self.constraints}
        self._by_group: dict[str, list[Constraint]] = defaultdict(list)
        for constraint, reading in self._readings.items():
            for name in reading.groups:
                self._by_group[name].append(constraint)
        self._own = Phrases((word, c) for c, r in self._readings.items() for word in r.words)
        self._allowed = Phrases((term, c) for c, r in self._readings.items() for term in r.allowed)

    @cached_property
    def telltales(self) -> set[str]:
        """A task with none of these stems, in its text or its tags, breaks nothing."""
        terms, tags = self._index.terms, self._index.tags
        grouped = terms.first_words(self._by_group) | tags.first_words(self._by_group)
        return grouped | self._own.first_words(self._readings)

    def groups_of(self, constraint: Constraint) -> tuple[str, ...]:
        return self._readings[constraint].groups

    def words_of(self, constraint: Constraint) -> tuple[str, ...]:
        """The constraint's own words that are checked, because no group covers them."""
        return self._readings[constraint].words

    def describe(self, constraint: Constraint) -> str:
        """How it is checked, for staff."""
        groups, words = ", ".join(self.groups_of(constraint)), ", ".join(self.words_of(constraint))
        if groups:
            allowed = ", ".join(self._readings[constraint].allowed)
            by_words = f", and by the words: {words}" if words else ""
            return f"Checked against {groups}{by_words}." + (
                f" Allows {allowed}." if allowed else ""
            )
        if words:
            return f"No term group matches. Checked by its own words: {words}."
        return "No term group matches, and it has no word to check. Only the model is told of it."

    def breaches(self, text: str, tags: Iterable[str] = ()) -> list[Breach]:
        """One for each broken constraint. Put a line break between a title and its description."""
        first: dict[Constraint, Breach] = {}
        for breach in self._search(text, tags):
            first.setdefault(breach.constraint, breach)
        return list(first.values())

    def allows(self, text: str, tags: Iterable[str] = ()) -> bool:
        """Quicker than `breaches`, since it stops at the first."""
        return next(self._search(text, tags), None) is None

    def _search(self, text: str, tags: Iterable[str]) -> Iterator[Breach]:
        if self._readings:
            yield from self._in_text(text)
            for tag in tags:
                yield from self._in_tag(tag)

    def _in_text(self, text: str) -> Iterable[Breach]:
        words = split(text)
        stems = stem(words)
        terms, own = list(self._index.terms.find(stems)), list(self._own.find(stems))
        bound = [term for term in terms if term.value in self._by_group]
        if not bound and not own:
            return
        denied = ruled_out(
            stems, [(m.start, m.end) for m in terms] + [(m.start, m.end) for m in own]
        )
        allowed = list(self._allowed.find(stems))
        for term in self._index.unexcused(bound, stems):
            if term.start in denied:
                continue
            excused = [each.value for each in allowed if term.within(each)]
            for constraint in self._by_group[term.value]:
                if constraint not in excused:
                    yield Breach(constraint, term.value, " ".join(words[term.start : term.end]))
        for word in own:
            if word.start not in denied:
                yield Breach(word.value, None, " ".join(words[word.start : word.end]))

    def _in_tag(self, tag: str) -> Iterable[Breach]:
        stems = stem(split(tag))
        for match in self._index.tags.find(stems):
            yield from (Breach(c, match.value, tag) for c in self._by_group.get(match.value, ()))
        yield from (Breach(match.value, None, tag) for match in self._own.find(stems))
