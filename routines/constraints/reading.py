"""The limits that the table gives for a constraint, and whether it knows all of the words."""

import re
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_

from holistic.text.words import fold
from routines.common.choices import Effort, TaskType, TermKind
from routines.constraints import cues
from routines.constraints.clauses import WITH_HOURS, Clause, clauses_of
from routines.constraints.limits import (
    EVERY_FOOD,
    EVERYTHING,
    EXERCISE,
    FOOD,
    STRAINS,
    ClosedHours,
    Limits,
    combined,
)
from routines.constraints.table import Table, is_latin, split, stems

NO_NAMED_FOOD = Limits(avoid_foods=frozenset({EVERY_FOOD}))
GENTLEST = Limits(max_effort=Effort.LIGHT, avoid_strains=STRAINS)
NO_EXERCISE = Limits(max_effort=Effort.NONE)

UNKNOWN_WORDS = "The table does not know all of its words."
UNCLEAR = "Its words don't plainly say what to avoid, or when."
ASKS_FOR_A_PERSON = "It names something that a person should look at."
FILED_ELSEWHERE = "It was not stored as a constraint, but reads like a matter of health."

# A clause with more unknown words than this may be about anything.
MOST_UNKNOWN = 3
MOSTLY = 0.75
SHORTEST_FAST_MINUTES = 10 * 60
_NOTHING = re.compile(
    r"(?:none|no|n / a|ninguna|aucune|keine)(?: known)?(?: food)?"
    r"(?: (?:allerg|alerg|injur|restriction)\w*)?(?: \.)?"
)
_ONLY = frozenset(stems(split("only solo seulement nur window")))


@dataclass(frozen=True)
class Reading:
    """`found` is what the table gives. `caution` holds as well, until a person has reviewed it."""

    found: Limits
    caution: Limits
    doubt: str = ""
    unknown_words: tuple[str, ...] = ()
    is_medical: bool = False


def read_constraint(key: str, value: str, table: Table, *, doubt: str = "") -> Reading:
    heading = reduce(or_, clauses_of(key, table, is_key=True))
    if _says_there_is_none(heading, value):
        return Reading(Limits(), Limits())
    clauses = [each for each in clauses_of(value, table) if each != Clause()]
    whole = reduce(or_, clauses, heading)
    found, is_clear = _limits(heading, clauses)
    unknown = [w for c in (heading, *clauses) for w in _unknown_in(c, bool(whole.stretches))]
    guesses = [term for word in unknown for term in table.in_constraints.spelt_like(word)]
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
    if not doubt:
        return Reading(found, Limits(), is_medical=is_medical)
    food, body = (True, True) if is_medical else _sides(heading, clauses, whole)
    caution = (NO_NAMED_FOOD if food else Limits()) | (GENTLEST if body else Limits())
    # Another language's words can't be told from those for rest, surgery or the heart.
    is_foreign = len(set(unknown) & set(split(value))) > max(1, len(split(value)) * MOSTLY)
    if cues.GRAVE.search(text) or (food and body and is_foreign) or (body and not is_latin(text)):
        caution |= NO_EXERCISE | GENTLEST
    return Reading(found, caution, doubt, tuple(dict.fromkeys(unknown)), is_medical)


def reads_like_health(key: str, value: str, table: Table) -> bool:
    """Whether a fact of another category may be an allergy, an injury or a condition."""
    text = f"{key} {value}"
    mentions = list(table.in_constraints.read(words := split(text)))
    terms = [term for mention in mentions for term in mention.terms]
    hurts = not cues.HURTS.isdisjoint(stems(words))
    injuries = [term for term in terms if term.kind == TermKind.INJURY]
    is_health = (
        any(term.kind == TermKind.CONDITION for term in terms)
        or len(set(injuries)) > 1
        or bool(injuries and (hurts or cues.AIDS.search(fold(text))))
        or bool(cues.HEALTH.search(fold(text)) or cues.HEALTH_KEY.fullmatch(" ".join(split(key))))
    )
    heading = reduce(or_, clauses_of(key, table, is_key=True)) if is_health else None
    return heading is not None and not _says_there_is_none(heading, value)


def _says_there_is_none(heading: Clause, value: str) -> bool:
    """As in "allergies: none", but not "dairy: none" or "exercise: none"."""
    has_subject = heading.terms or heading.unknown or heading.says_exercise or heading.names_a_meal
    is_eating = heading.has(cues.EATS) and not heading.has(cues.AVOIDS)
    return not (has_subject or is_eating) and bool(_NOTHING.fullmatch(" ".join(split(value))))


def _unknown_in(clause: Clause, has_hours: bool) -> list[str]:
    return [w for w in clause.unknown if not (has_hours and WITH_HOURS.issuperset(stems([w])))]


def _limits(heading: Clause, clauses: list[Clause]) -> tuple[Limits, bool]:
    """Whatever is named is ruled out, unless it comes with hours. A key may be a mere heading."""
    if not any(c.terms or c.says_exercise or c.has(cues.EATS | cues.FASTS) for c in clauses):
        # The key is the subject, as in "coffee: not after noon".
        heading, clauses = Clause(), [heading | each for each in clauses] or [heading]
    found, timed, is_clear = Limits(), Limits(), not heading.stretches
    for clause in clauses:
        subjects = clause.of(TermKind.FOOD, TermKind.MOVEMENT)
        if clause.stretches and not (heading | clause).has(cues.ALLERGY):
            hours, is_plain = _hours(clause)
            found |= hours | combined(t.when_named for t in clause.terms if t not in subjects)
            timed |= combined(term.when_named for term in subjects)
            is_clear &= is_plain
            continue
        found |= combined(term.when_named for term in clause.terms)
        is_clear &= not (clause.stretches or clause.names_a_meal or clause.has(WITH_HOURS))
        if clause.has(cues.AVOIDS) and clause.says_exercise and not clause.of(TermKind.MOVEMENT):
            found |= NO_EXERCISE
            is_clear &= not clause.terms
        elif not clause.terms:
            is_clear &= not (clause.says_exercise or clause.has(cues.EATS))
    # In "caffeine: no coffee after noon", the key rules out no more than the value does.
    named = (term.when_named for term in heading.terms)
    return found | combined(each for each in named if each | timed != timed), is_clear


def _hours(clause: Clause) -> tuple[Limits, bool]:
    names = [term.name for term in clause.of(TermKind.FOOD, TermKind.MOVEMENT)]
    is_fast, is_open = clause.has(cues.FASTS), clause.has(_ONLY)
    if is_fast or (clause.has(cues.EATS) and not clause.of(TermKind.FOOD)):
        names.append(FOOD)
    if clause.says_exercise:
        names.append(EXERCISE)
    if "work" in clause.words:
        names.append(TaskType.WORK)
    if not names and clause.has(frozenset(stems(["nothing", "task", "plan"]))):
        names.append(EVERYTHING)
    denials = sum(word in cues.AVOIDS for word in clause.words if word not in ("ni", "restrict"))
    closed, is_plain = set(), bool(names) and not clause.names_a_meal
    is_plain &= denials == (0 if is_open or is_fast else 1)
    is_plain &= not is_open or len(clause.stretches) == 1
    for stretch in clause.stretches:
        start, end = (stretch.end, stretch.start) if is_open else (stretch.start, stretch.end)
        hours = {ClosedHours(str(name), start, end) for name in names}
        # "Fasting 12pm-8pm" is as often the time for eating.
        is_short = any(len(each.minutes) < SHORTEST_FAST_MINUTES for each in hours)
        is_plain &= stretch.is_clear and not (is_fast and stretch.is_range and is_short)
        closed |= hours
    # A wrong guess at hours could leave someone no time to eat.
    return Limits(hours=frozenset(closed if is_plain else ())), is_plain


def _cues_have_terms(heading: Clause, clauses: list[Clause], whole: Clause) -> bool:
    """Each word such as "allergy", "pain" or "fast" must be about something that was found."""
    bodily = (TermKind.INJURY, TermKind.CONDITION)
    for clause in clauses:
        if clause.has(cues.HURTS) and not (heading | clause).of(*bodily):
            return False
        if clause.has(cues.ILLNESS) and not (heading | clause).of(TermKind.CONDITION):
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
