"""Term groups, indexed to answer which are named by a constraint and which are broken by a text."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from routines.constraints.words import Match, Phrases, stems

_ENDS_A_DISH = set(stems("and or with on in plus topped then but"))


@dataclass(frozen=True)
class Group:
    name: str
    named_by: tuple[str, ...]
    terms: tuple[str, ...]
    exceptions: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()


class GroupIndex:
    def __init__(self, groups: Sequence[Group]) -> None:
        self.names = Phrases((name, g.name) for g in groups for name in (g.name, *g.named_by))
        self.terms = Phrases((term, g.name) for g in groups for term in g.terms)
        self.tags = Phrases((tag, g.name) for g in groups for tag in g.tags)
        exceptions = [(phrase, g.name) for g in groups for phrase in g.exceptions]
        self.exceptions = Phrases(pair for pair in exceptions if not pair[0].endswith("*"))
        self.qualifiers = Phrases(pair for pair in exceptions if pair[0].endswith("*"))

    def named_in(self, text: Sequence[str]) -> list[str]:
        return [name.value for name in self.names_in(text)]

    def names_in(self, text: Sequence[str]) -> list[Match[str]]:
        """The longest name wins: "tree nuts" names one group, and "nuts" names peanuts too."""
        if not (names := list(self.names.find(text))):
            return []
        names = _unexcused(names, list(self.exceptions.find(text)))
        return [
            name
            for name in names
            if not any(name.within(other) and not other.within(name) for other in names)
        ]

    def groups_with(self, term: str) -> set[str]:
        words = stems(term)
        return {
            each.value for each in self.terms.find(words) if each.end - each.start == len(words)
        }

    def wholly_meant_by(self, term: str) -> list[str]:
        """A group's own name means all of it, and "seafood" both of those that it names."""
        words = stems(term)
        named = self.named_in(words)
        return [group for group in named if len(set(named)) > 1 or stems(group) == words]

    def unexcused(self, terms: Sequence[Match[str]], text: Sequence[str]) -> list[Match[str]]:
        """The terms that are not part of one of their own group's exceptions."""
        excuses = list(self.exceptions.find(text))
        for qualifier in self.qualifiers.find(text):
            end = qualifier.end
            for word in text[end : end + 2]:
                if word in _ENDS_A_DISH or not word.isalnum():
                    break
                end += 1
            excuses.append(Match(qualifier.start, end, qualifier.value))
        return _unexcused(terms, excuses)


def _unexcused(matches: Sequence[Match[str]], excuses: Sequence[Match[str]]) -> list[Match[str]]:
    return [m for m in matches if not any(m.value == e.value and m.within(e) for e in excuses)]


@lru_cache(maxsize=2)
def index_groups(groups: tuple[Group, ...]) -> GroupIndex:
    return GroupIndex(groups)
