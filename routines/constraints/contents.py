"""What a task or an activity holds, by its own lists and by its words."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Protocol

from routines.common.choices import Effort, TaskType, TermKind
from routines.constraints.limits import STRAINS
from routines.constraints.table import (
    EATING,
    HARD_EXERCISE,
    MODERATE_EXERCISE,
    Mention,
    Table,
    split,
    stems,
)

MEAT_WITH_DAIRY = "meat with dairy"
_SAYS_NOTHING = re.compile(r"[\d\s!-/:-@]+|\d+(?:[ap]m|mins?|h)")
_DENIALS = frozenset({"no", "non", "without", "avoid", "sin", "sans", "ohne"})


class Doable(Protocol):
    """It may also have `effort`, `ingredients`, `strains` and `is_medication`."""

    @property
    def title(self) -> str: ...
    @property
    def description(self) -> str: ...
    @property
    def task_type(self) -> str: ...


@dataclass
class Contents:
    """`foods` and `strains` lead from each name that it counts as to the words that show it."""

    task_type: str
    effort: str | None = None
    foods: dict[str, str] = field(default_factory=dict)
    strains: dict[str, str] = field(default_factory=dict)
    ingredients: dict[str, str] = field(default_factory=dict)
    """By the name of each one's own term."""
    unknown_words: list[str] = field(default_factory=list)
    has_unknown_ingredient: bool = False
    has_unknown_strain: bool = False
    lists_ingredients: bool = False
    mentions_food: bool = False
    mentions_movement: bool = False
    stems: tuple[str, ...] = ()

    @property
    def is_food(self) -> bool:
        return self.task_type == TaskType.NUTRITION or self.lists_ingredients

    @property
    def is_exercise(self) -> bool:
        return self.task_type == TaskType.EXERCISE or self.effort not in (None, Effort.NONE)

    @property
    def names_a_food(self) -> bool:
        return bool(self.foods.keys() - {EATING})

    def says(self, name: str) -> bool:
        """For a name that the table lacks."""
        phrase = stems(split(name))
        return any(self.stems[at : at + len(phrase)] == phrase for at in range(len(self.stems)))


def contents_of(thing: Doable, table: Table) -> Contents:
    return read_contents(
        table,
        f"{thing.title}\n{thing.description}",
        thing.task_type,
        getattr(thing, "effort", None) or None,
        tuple(getattr(thing, "ingredients", None) or ()),
        tuple(getattr(thing, "strains", None) or ()),
    )


@lru_cache(maxsize=2_000)
def read_contents(
    table: Table,
    text: str,
    task_type: str = "",
    effort: str | None = None,
    ingredients: tuple[str, ...] = (),
    strains: tuple[str, ...] = (),
) -> Contents:
    """The result is shared, so don't change it."""
    words = split(text)
    contents = Contents(task_type, effort, lists_ingredients=bool(ingredients))
    contents.stems = stems([*words, *split("\n".join(["", *ingredients, *strains]))])
    for ingredient in ingredients:
        terms = table.foods.named(ingredient)
        # With "milk" deleted from the table, yogurt would no longer lead to dairy.
        names = [name for term in terms for name in table.counts_as(term.name)]
        contents.has_unknown_ingredient |= not (terms and all(map(table.knows_food, names)))
        # "Smoked almonds" may be unknown, but it is no less an almond.
        for term in terms or [t for m in table.foods.read(split(ingredient)) for t in m.terms]:
            contents.ingredients[term.name] = ingredient
            contents.foods |= dict.fromkeys(table.counts_as(term.name), ingredient)
    for strain in strains:
        contents.has_unknown_strain |= strain not in STRAINS and not table.get(strain)
        contents.strains |= dict.fromkeys(table.counts_as(strain), strain)
    _add_mentions(contents, list(table.in_tasks.read(words)), table)
    if {"meat", "dairy"} <= contents.foods.keys():
        contents.foods[MEAT_WITH_DAIRY] = MEAT_WITH_DAIRY
    if effort is None and contents.mentions_movement:
        by_words = {HARD_EXERCISE: Effort.HARD, MODERATE_EXERCISE: Effort.MODERATE}
        shown = (each for name, each in by_words.items() if name in contents.strains)
        contents.effort = next(shown, Effort.LIGHT)
    return contents


def _add_mentions(contents: Contents, mentions: list[Mention], table: Table) -> None:
    """Note that "no nuts" and "nut-free" hold no nuts, and "gluten-free toast" holds no gluten."""
    texts = ["", *(mention.text for mention in mentions), "", ""]
    excused: frozenset[str] = frozenset()
    for at, mention in enumerate(mentions):
        if not mention.terms and not _SAYS_NOTHING.fullmatch(mention.text):
            contents.unknown_words.append(mention.text)
        is_free = texts[at + 2] == "free" and texts[at + 3] not in ("range", "of", "from")
        for term in mention.terms:
            if term.kind == TermKind.HARMLESS:
                continue
            is_food = term.kind == TermKind.FOOD
            contents.mentions_food |= is_food
            contents.mentions_movement |= not is_food
            names = table.counts_as(term.name)
            is_listed = is_food and _is_listed(mention, contents)
            if not is_free and not is_listed and texts[at] not in _DENIALS:
                found = contents.foods if is_food else contents.strains
                for name in names:
                    if excused.isdisjoint(table.counts_as(name)):
                        found.setdefault(name, mention.text)
        if is_free:
            excused = frozenset(name for t in mention.terms for name in t.when_named.avoid_foods)
        elif mention.text != "free":
            excused = frozenset()


def _is_listed(mention: Mention, contents: Contents) -> bool:
    """The list says more than a title does: these "oats" are gluten-free oats."""
    words = set(stems(mention.text.split()))
    return any(words <= set(stems(split(each))) for each in contents.ingredients.values())
