"""What the names in a set of limits stand for, however a person spelt them."""

from dataclasses import replace
from functools import lru_cache

from routines.common.choices import TaskType, TermKind
from routines.constraints.limits import EVERY_FOOD, EVERYTHING, EXERCISE, FOOD, STRAINS, Limits
from routines.constraints.table import EATING, EXERCISING, Table, Term, is_latin, split

_WHOLE_KINDS = {
    **{kind.value: {kind.value} for kind in TaskType},
    **{name: {FOOD} for name in (FOOD, EATING, "nutrition", "meal", "meals", "fast", "fasting")},
    **{name: {EVERYTHING} for name in (EVERYTHING, "all", "any")},
    EXERCISING: {EXERCISE},
    TaskType.WORK.value: {TaskType.WORK.value, TaskType.FOCUS.value},
}


@lru_cache(maxsize=500)
def enforced(limits: Limits, table: Table) -> Limits:
    """The same limits under the table's own names, with all that each of those rules out."""
    return Limits(
        frozenset().union(*(_foods(name, table) for name in limits.avoid_foods)),
        limits.max_effort,
        frozenset().union(*(_strains(name, table) for name in limits.avoid_strains)),
        frozenset(
            replace(hours, applies_to=name)
            for hours in limits.hours
            for name in hours_apply_to(hours.applies_to, table)
        ),
    )


def hours_apply_to(name: str, table: Table) -> set[str]:
    """Empty if the table does not know it."""
    if name in _WHOLE_KINDS or name in STRAINS:
        return _WHOLE_KINDS.get(name, {name})
    names: set[str] = set()
    for term in table.in_constraints.named(name):
        if term.kind in (TermKind.FOOD, TermKind.MOVEMENT):
            names |= _WHOLE_KINDS.get(term.name, {term.name, *term.limits.avoid_foods})
    return names


def unknown_names(limits: Limits, table: Table) -> list[str]:
    names = (limits.avoid_foods - {EVERY_FOOD}) | (limits.avoid_strains - STRAINS)
    return sorted(name for name in names if not table.in_constraints.named(name))


def _meant_by(name: str, table: Table) -> list[Term]:
    """By the whole name, or else by its parts and their near spellings."""
    phrases = table.in_constraints
    return [t for m in phrases.read(split(name)) for t in m.terms or phrases.spelt_like(m.text)]


def _foods(name: str, table: Table) -> set[str]:
    """A name that the table lacks is still looked for as it is written."""
    if name == EVERY_FOOD:
        return {name}
    terms = _meant_by(name, table)
    found = set() if table.in_constraints.named(name) else {name}
    if not terms and not is_latin(name):
        found.add(EVERY_FOOD)
    while terms:
        for each in terms.pop().when_named.avoid_foods - found:
            found.add(each)
            terms += table.foods.named(each)
    return {EVERY_FOOD} if found == {EATING} else (found - {EATING}) or {name}


def _strains(name: str, table: Table) -> set[str]:
    """One that the table lacks could be any."""
    if name in STRAINS:
        return {name}
    terms = _meant_by(name, table)
    found = {term.name for term in terms if term.kind == TermKind.MOVEMENT}
    for term in terms:
        for each in term.limits.avoid_strains:
            found |= {each, *(named.name for named in table.in_tasks.named(each))}
    return found or {name, *STRAINS}
