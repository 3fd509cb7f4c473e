"""The limits that clauses give. Whatever is named is ruled out, unless it comes with hours."""

from dataclasses import replace
from datetime import time
from functools import reduce
from operator import or_

from routines.common.choices import Effort, TaskType, TermKind
from routines.constraints import cues
from routines.constraints.clauses import WITH_HOURS, Clause
from routines.constraints.limits import EVERYTHING, EXERCISE, FOOD, ClosedHours, Limits, combined
from routines.constraints.table import split, stems

NO_EXERCISE = Limits(max_effort=Effort.NONE)
SHORTEST_FAST_MINUTES = 10 * 60
_AFTERNOON = ClosedHours(FOOD, time(12), time(18)).minutes
_ONLY = frozenset(stems(split("only solo seulement nur window")))
_ANYTHING = frozenset(stems(split("nothing task plan")))
# With no term beside them they leave a list open, as in "nuts and the like".
_AND_MORE = frozenset(stems(split("anything like")))


def limits_in(heading: Clause, clauses: list[Clause]) -> tuple[Limits, bool]:
    """Also whether they are plainly what was meant. `heading` is the constraint's key."""
    if not any(c.terms or c.says_exercise or c.has(cues.EATS | cues.FASTS) for c in clauses):
        # The key is the subject, as in "coffee: not after noon".
        heading, clauses = Clause(), [heading | each for each in clauses] or [heading]
    found, timed, is_clear = Limits(), Limits(), not heading.stretches
    if heading.says_exercise and heading.has(cues.DENIALS):
        clauses = [heading, *clauses]
    for clause in clauses:
        subjects = clause.of(TermKind.FOOD, TermKind.MOVEMENT)
        hours = None if (heading | clause).has(cues.ALLERGY) else _hours(clause)
        if hours:
            found |= hours | combined(t.when_named for t in clause.terms if t not in subjects)
            timed |= combined(term.when_named for term in subjects)
            continue
        found |= combined(term.when_named for term in clause.terms)
        is_named = clause.of(TermKind.MOVEMENT) and not clause.has(cues.OR)
        if clause.says_exercise and clause.has(cues.AVOIDS) and not is_named:
            found |= NO_EXERCISE
        is_clear &= _is_plain(clause)
    whole = reduce(or_, clauses, heading)
    if whole.of(TermKind.INJURY) and whole.has(cues.SEVERE):
        found |= Limits(max_effort=Effort.LIGHT)
    # In "caffeine: no coffee after noon", the key rules out no more than the value does.
    named = (term.when_named for term in heading.terms)
    return found | combined(each for each in named if each | timed != timed), is_clear


def likely_fasts(heading: Clause, clauses: list[Clause]) -> Limits:
    """The hours without food that unclear words seem to ask for. The afternoon stays open."""
    closed: set[ClosedHours] = set()
    for clause in clauses:
        if not (clause.is_about_food or clause.is_about_body):
            clause = heading | clause
        guessed = [replace(s, is_clear=s.is_clear or not s.is_range) for s in clause.stretches]
        hours = _hours(replace(clause, unknown=[], stretches=guessed))
        if hours and not clause.has(cues.REVERSES):
            closed |= {h for h in hours.hours if h.applies_to == FOOD}
    return Limits(hours=frozenset(h for h in closed if _AFTERNOON.isdisjoint(h.minutes)))


def _is_plain(clause: Clause) -> bool:
    if clause.stretches or clause.names_a_meal or clause.has(WITH_HOURS):
        return False
    if clause.says_exercise:
        return clause.has(cues.DENIALS) and not clause.terms
    if clause.of(TermKind.FOOD, TermKind.MOVEMENT):
        return clause.has(cues.AVOIDS) or not clause.has(cues.MAY_PERMIT)
    return bool(clause.terms) or not clause.has(cues.EATS | _AND_MORE)


def _hours(clause: Clause) -> Limits | None:
    """None unless they are certain, since a wrong guess could leave someone no time to eat."""
    is_fast, is_open = clause.has(cues.FASTS), clause.has(_ONLY)
    denials = sum(word in cues.DENIALS for word in clause.words)
    if (
        denials != (0 if is_open or is_fast else 1)
        or (is_open and len(clause.stretches) > 1)
        or clause.names_a_meal
        or not WITH_HOURS.issuperset(stems(clause.unknown))
    ):
        return None
    closed = set()
    for stretch in clause.stretches:
        start, end = (stretch.end, stretch.start) if is_open else (stretch.start, stretch.end)
        hours = {ClosedHours(name, start, end) for name in _subjects(clause)}
        # "Fasting 12pm-8pm" is as often the time for eating.
        is_short = any(len(each.minutes) < SHORTEST_FAST_MINUTES for each in hours)
        if not stretch.is_clear or (is_fast and stretch.is_range and is_short):
            return None
        closed |= hours
    return Limits(hours=frozenset(closed)) if closed else None


def _subjects(clause: Clause) -> list[str]:
    names = [term.name for term in clause.of(TermKind.FOOD, TermKind.MOVEMENT)]
    eats = clause.has(cues.EATS - cues.DRINKS)
    if eats and clause.of(TermKind.FOOD) and clause.has(cues.OR):
        return []  # "No food or coffee" can't be told from "don't eat cake or sweets".
    if clause.has(cues.FASTS) or (eats and not clause.of(TermKind.FOOD)):
        names.append(FOOD)
    if clause.says_exercise:
        names.append(EXERCISE)
    if "work" in clause.words:
        names.append(TaskType.WORK.value)
    return names or ([EVERYTHING] if clause.has(_ANYTHING) else [])
