"""A member's goals, likes and dislikes, read from their own words with no model."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from holistic.text.words import stems
from routines.catalog.activities import CatalogActivity
from routines.common.choices import Goal
from routines.constraints.contents import Doable, contents_of
from routines.constraints.limits import EVERY_FOOD
from routines.constraints.reading import read_constraint
from routines.constraints.table import EATING, Table, split

GOAL_WORDS = {
    Goal.SLEEP: "sleep insomnia asleep",
    Goal.STRENGTH: "strength strong stronger muscle lifting weightlifting",
    Goal.FITNESS: "fitness fitter cardio endurance stamina active exercise",
    Goal.RUNNING: "running jogging marathon 5k 10k",
    Goal.FLEXIBILITY: "flexibility flexible mobility stretching stiff posture",
    Goal.WEIGHT: "weight slim kg pounds",
    Goal.EATING: "nutrition healthier cooking vegetables",
    Goal.ENERGY: "energy tired fatigue",
    Goal.STRESS: "stress anxiety anxious calm calmer relax relaxation burnout mindfulness",
    Goal.MOOD: "mood happy happier happiness gratitude",
    Goal.FOCUS: "focus concentration productivity productive procrastination",
    Goal.LEARNING: "learning study",
    Goal.COMPANY: "friends social lonely loneliness connection family",
}
# People's words for what the catalogue calls by the first.
SAME_THING = [
    "running jogging",
    "cycling bike biking bicycle",
    "journaling journal diary writing",
    "meditation meditating mindfulness",
    "strength weights lifting weightlifting",
    "outdoors outside nature",
    "walking hiking",
]
AGAINST = re.compile(
    r"\b(dislik\w*|hat(e|es|ed|ing)|avoid\w*|exclu\w+|loath\w+|detest\w*|no|not|never|without"
    r"|allerg\w*|intoleran\w*|false|cannot|(do|does|ca|wo)n['\u2019]?t)\b"
)
IN_FAVOUR = re.compile(r"\b(lik(e|es|ed)|lov(e|es|ed)|enjoy\w*|prefer(s|red)?|wants?)\b")
A_DIET = re.compile(r"diet|restriction|eating")
AN_AIM = re.compile(r"goal|\baims?\b|objective|focus|wish|priorit")
CLAUSE = re.compile(r"[.;,\n]|\bbut\b|\band (?=i |lik|lov|enjoy|hat|dislik|do|prefer)")
LONGEST_DIET = 500
FILLER = frozenset(
    stems(
        "a an the and or of to in on at for with from by up out off i my me your you it is am are "
        "be do does doing don t s really very much too any all one some something thing things "
        "like love enjoy prefer preference dislike hate avoid no not never without want stand can "
        "go going get make take have more less true false time day minutes morning evening "
        "early late long short easy before after activity "
        "food eat breakfast lunch dinner snack meal"
    )
)


@dataclass(frozen=True)
class Tastes:
    """`likes` and `dislikes` hold the stems of words, and `foods` the table's names to avoid."""

    goals: frozenset[str] = frozenset()
    likes: frozenset[str] = frozenset()
    dislikes: frozenset[str] = frozenset()
    foods: frozenset[str] = frozenset()
    table: Table = field(default_factory=Table)

    def is_liked(self, activity: CatalogActivity) -> bool:
        return bool(self.likes and self.likes & _stems(" ".join(activity.topics)))

    def is_disliked(self, thing: Doable) -> bool:
        """Someone who dislikes fish is not offered tuna either."""
        lists = (getattr(thing, name, None) or () for name in ("topics", "ingredients"))
        about = " ".join([thing.title, *(word for each in lists for word in each)])
        return bool(
            (self.dislikes and self.dislikes & _stems(about))
            or (self.foods and self.foods & contents_of(thing, self.table).foods.keys())
        )


def read_tastes(statements: Iterable[tuple[str, Any]], table: Table) -> Tastes:
    """From keys with values of any shape, such as `("dislikes", ["running"])`."""
    aims: set[str] = set()
    likes: set[str] = set()
    dislikes: set[str] = set()
    foods: set[str] = set()
    for key, text in (pair for each in statements for pair in _flat(*each)):
        if A_DIET.search(key) or text == "true":
            diet = read_constraint(key, key if text == "true" else text[:LONGEST_DIET], table)
            if A_DIET.search(key) or not (diet.doubt or table.foods.named(key)):
                foods |= diet.found.avoid_foods
        for clause, is_against in _clauses(key, text):
            aims |= _stems(clause) if AN_AIM.search(key) else set()
            (dislikes if is_against else likes).update(_stems(clause))
            if is_against:
                foods.update(t.name for each in table.foods.read(split(clause)) for t in each.terms)
    wanted = aims | (likes - dislikes)
    return Tastes(
        goals=frozenset(goal for goal, words in GOAL_WORDS.items() if wanted & set(stems(words))),
        likes=frozenset(likes - dislikes),
        dislikes=frozenset(dislikes),
        foods=frozenset(foods - {EATING, EVERY_FOOD}),
        table=table,
    )


def _clauses(key: str, text: str) -> Iterator[tuple[str, bool]]:
    """Each part of a statement, and whether they are against what it names."""
    is_against = is_against_all = bool(AGAINST.search(key))
    if text in ("true", "false"):
        if not (is_against and text == "false"):
            yield key, is_against or text == "false"
        return
    for clause in CLAUSE.split(text):
        # A list goes on in the sense in which it began: "hates running, yoga and fish".
        if AGAINST.search(clause) or IN_FAVOUR.search(clause):
            is_against = is_against_all or bool(AGAINST.search(clause))
        # A fact may name the thing in its key: "running: hates it".
        yield (clause if _stems(clause) else key), is_against


def _flat(key: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, each in value.items():
            yield from _flat(f"{key} {name}", each)
    elif isinstance(value, list):
        for each in value:
            yield from _flat(key, each)
    elif value is not None:
        yield key.replace("_", " ").lower(), str(value).replace("_", " ").lower()


_FIRST_WORD = {word: stems(words)[0] for words in SAME_THING for word in stems(words)}


@lru_cache(maxsize=4_000)
def _stems(text: str) -> frozenset[str]:
    return frozenset(_FIRST_WORD.get(word, word) for word in stems(text)) - FILLER
