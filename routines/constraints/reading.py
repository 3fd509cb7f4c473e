"""The limits that the table gives for a constraint, and whether it knows all of the words."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from datetime import time
from functools import reduce
from operator import or_

from holistic.text.words import fold
from routines.common.choices import Effort, TermKind
from routines.constraints import cues
from routines.constraints.clause_limits import NO_EXERCISE, likely_fasts, limits_in
from routines.constraints.clauses import WITH_HOURS, Clause, clauses_of
from routines.constraints.hours import clock_times
from routines.constraints.limits import (
    EVERY_FOOD,
    FOOD,
    STRAINS,
    ClosedHours,
    Limits,
    combined,
)
from routines.constraints.table import Table, is_latin, split, stems

NO_NAMED_FOOD = Limits(avoid_foods=frozenset({EVERY_FOOD}))
GENTLEST = Limits(max_effort=Effort.LIGHT, avoid_strains=STRAINS)

UNKNOWN_WORDS = "The table does not know all of its words."
UNCLEAR = "Its words don't plainly say what to avoid, or when."
ASKS_FOR_A_PERSON = "It names something that a person should look at."
FILED_ELSEWHERE = "It was not stored as a constraint, but reads like a matter of health."

# A clause with more unknown words than this may be about anything.
MOST_UNKNOWN = 3
MOSTLY = 0.5
NOON = time(12)
_NOTHING = re.compile(
    r"(?:none|no|n / a|ninguna|aucune|keine)(?: known)?(?: food)?"
    r"(?: (?:allerg|alerg|injur|restriction)\w*)?(?: \.)?"
)


@dataclass(frozen=True)
class ConstraintReading:
    """`found` is what the table gives. `caution` holds as well, until a person has reviewed it."""

    found: Limits
    caution: Limits
    doubt: str = ""
    unknown_words: tuple[str, ...] = ()
    is_medical: bool = False
    terms: tuple[str, ...] = ()


def read_constraint(key: str, value: str, table: Table, *, doubt: str = "") -> ConstraintReading:
    heading = _heading(key, table)
    if _says_there_is_none(heading, value):
        return ConstraintReading(Limits(), Limits())
    clauses = [each for each in clauses_of(value, table) if each != Clause()]
    whole = reduce(or_, clauses, heading)
    found, is_clear = limits_in(heading, clauses)
    unknown = [w for c in (heading, *clauses) for w in _unknown_in(c, bool(whole.stretches))]
    strange = [word for word in unknown if not table.in_tasks.named(word)]
    guesses = [term for word in strange for term in table.in_constraints.spelt_like(word)]
    found |= combined(term.when_named for term in guesses)
    text = fold(f"{key} {value}")
    is_medical = any(term.kind == TermKind.CONDITION for term in (*whole.terms, *guesses))
    is_medical |= bool(unknown and cues.MEDICAL.search(text))
    if unknown:
        doubt = UNKNOWN_WORDS
    elif any(term.needs_review for term in whole.terms):
        doubt = ASKS_FOR_A_PERSON
    elif not (found and is_clear and _cues_have_terms(heading, clauses, whole)):
        doubt = UNCLEAR
    terms = tuple(dict.fromkeys(term.name for term in whole.terms))
    if not doubt:
        return ConstraintReading(found, Limits(), is_medical=is_medical, terms=terms)
    food, body = (True, True) if is_medical else _sides(heading, clauses, whole)
    caution = (NO_NAMED_FOOD if food else Limits()) | (GENTLEST if body else Limits())
    # Another language's words can't be told from those for rest, surgery or the heart.
    is_unread = not is_latin(text) or (food and _is_foreign(value, strange))
    if cues.GRAVE.search(text) or (body and is_unread):
        caution |= NO_EXERCISE | GENTLEST
    if food and is_unread:
        caution |= _night_fast(value)
    # A wrong guess could harm someone with diabetes or an eating disorder.
    if not is_medical:
        caution |= likely_fasts(heading, clauses)
    return ConstraintReading(
        found, caution, doubt, tuple(dict.fromkeys(unknown)), is_medical, terms
    )


def _is_foreign(value: str, strange: list[str]) -> bool:
    words = [word for word in split(value) if word.isalpha() and (word[2:] or word in strange)]
    return sum(word in strange for word in words) > max(1, len(words) * MOSTLY)


def _night_fast(value: str) -> Limits:
    """Hours across the night, in words that can't be read, are taken for a fast."""
    match clock_times(value):
        case [start, end] if end <= NOON < start:
            return Limits(hours=frozenset({ClosedHours(FOOD, start, end)}))
    return Limits()


def reads_like_health(key: str, value: str, table: Table) -> bool:
    """Whether a fact of another category may be an allergy, an injury or a condition."""
    text = fold(f"{key} {value}")
    words = split(text)
    terms = {term for mention in table.in_constraints.read(words) for term in mention.terms}
    kinds = Counter(term.kind for term in terms)
    hurts = not cues.HURTS.isdisjoint(stems(words))
    is_health = (
        kinds[TermKind.CONDITION]
        or kinds[TermKind.INJURY] > 1
        or (kinds[TermKind.INJURY] and (hurts or cues.PLAINLY_INJURED.search(text)))
        or (kinds[TermKind.FOOD] and cues.REACTS.search(text))
        or (hurts and cues.ORGAN.search(text))
        or cues.HEALTH.search(text)
        or cues.HEALTH_KEY.fullmatch(" ".join(split(key)))
    )
    return bool(is_health) and not _says_there_is_none(_heading(key, table), value)


def _heading(key: str, table: Table) -> Clause:
    return reduce(or_, clauses_of(key, table, is_key=True))


def _says_there_is_none(heading: Clause, value: str) -> bool:
    """As in "allergies: none", but not "dairy: none" or "exercise: none"."""
    has_subject = heading.terms or heading.unknown or heading.says_exercise or heading.names_a_meal
    is_eating = heading.has(cues.EATS) and not heading.has(cues.AVOIDS)
    return not (has_subject or is_eating) and bool(_NOTHING.fullmatch(" ".join(split(value))))


def _unknown_in(clause: Clause, has_hours: bool) -> list[str]:
    return [w for w in clause.unknown if not (has_hours and WITH_HOURS.issuperset(stems([w])))]


def _cues_have_terms(heading: Clause, clauses: list[Clause], whole: Clause) -> bool:
    """Each word such as "allergy", "pain" or "fast" must be about something that was found."""
    bodily = (TermKind.INJURY, TermKind.CONDITION)
    for clause in clauses:
        if clause.has(cues.HURTS) and not (heading | clause).of(*bodily):
            return False
        if clause.has(cues.ILLNESS) and not (heading | clause).of(TermKind.CONDITION):
            return False
        # "Bad back, can't do anything" rules out more than the table gives for a back.
        is_open_ended = clause.has(cues.DENIALS) and not (clause.terms or clause.stretches)
        has_subject = clause.is_about_food or clause.says_exercise
        if is_open_ended and not has_subject and len(clauses) > 1 and whole.of(*bodily):
            return False
    is_bare = all(c.terms and not c.words for c in clauses)
    needs = [
        (heading.has(cues.HURTS - cues.VAGUE), whole.of(*bodily)),
        (heading.has(cues.ILLNESS), whole.of(*bodily)),
        (whole.has(cues.ALLERGY), whole.of(TermKind.FOOD, TermKind.CONDITION)),
        (whole.has(cues.FASTS), whole.stretches),
        # "Must have coffee" names a food, and rules nothing out.
        (
            whole.of(TermKind.FOOD, TermKind.MOVEMENT),
            is_bare or whole.stretches or whole.has(cues.AVOIDS),
        ),
    ]
    return all(has for asks, has in needs if asks)


def _sides(heading: Clause, clauses: list[Clause], whole: Clause) -> tuple[bool, bool]:
    """Whether it may be about food, and about the body. It is both unless it is plainly one."""
    if whole.is_about_food == whole.is_about_body or whole.has(cues.ILLNESS):
        return True, True
    opening = replace(heading, terms=[])
    for clause in clauses:
        # Scripts without spaces have about a word to two characters.
        words = [word for word in clause.unknown if not word.isdigit()]
        unknown = sum(1 if is_latin(word) else (len(word) + 1) // 2 for word in words)
        is_item = opening.has(cues.ALLERGY | cues.HURTS - cues.VAGUE) and (
            len(clauses) == 1 or len(clause.words) == len(clause.unknown)
        )
        is_placed = clause.is_about_food or clause.is_about_body or is_item
        if unknown > MOST_UNKNOWN or (unknown and not is_placed):
            return True, True
        # "Allergic to" opens a list, but "a peanut allergy" does not.
        if clause.has(cues.ALLERGY) and clause.has(cues.OPENS_A_LIST):
            opening |= clause
    return whole.is_about_food, whole.is_about_body
