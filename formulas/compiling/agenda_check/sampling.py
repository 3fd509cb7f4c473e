"""Keeps a long agenda's check short: every probe runs the whole seed, so there must be few.

Up to `FEW` of a kind are each tried alone. Beyond that, rows that don't interfere are tried as
one row, and alone only if that row comes out wrong.
"""

from collections.abc import Sequence
from itertools import zip_longest
from typing import TypeVar

from formulas.compiling.agenda_check.probe_runner import ProbeRunner
from formulas.compiling.policy import Award, Row, Value

FEW = 12

Item = TypeVar("Item")


def spread(items: Sequence[Item], most: int = FEW) -> list[Item]:
    """All the items or, of many, a sample from end to end."""
    if len(items) <= most:
        return list(items)
    return [items[place * (len(items) - 1) // (most - 1)] for place in range(most)]


def sample(awards: Sequence[Award]) -> list[Award]:
    """Every modifier, since they can share one row, and a spread of the values that can't."""
    values = spread([award for award in awards if not award.is_modifier])
    return values + [award for award in awards if award.is_modifier]


def overlay(cases: Sequence[Sequence[Row]]) -> list[Row]:
    """Several sets of rows as one: the first rows of each together, then the second, and so on."""
    return [
        Row({term: value for row in rows for term, value in row.facts.items()}, rows[0].age)
        for layer in zip_longest(*cases)
        for rows in [[row for row in layer if row]]
    ]


def combinable_groups(
    runner: ProbeRunner, cases: Sequence[Sequence[Row]], shared: set[str]
) -> list[list[int]]:
    """The places of cases that can be overlaid: alike in the `shared` terms, apart in the rest."""
    if len(cases) <= FEW:
        return [[place] for place in range(len(cases))]
    found: dict[object, list[tuple[set[str], list[int]]]] = {}
    for place, rows in enumerate(cases):
        facts = {fact for row in rows for fact in row.facts.items()}
        own: dict[str, Value] = {term: value for term, value in facts if term not in shared}
        fields = {*own, *(runner.settings(Row(own)) or ())}
        key = frozenset(fact for fact in facts if fact[0] in shared), frozenset(r.age for r in rows)
        open_groups = found.setdefault(key, [])
        group = next((group for group in open_groups if group[0].isdisjoint(fields)), None)
        if group is None:
            open_groups.append(group := (set(), []))
        group[0].update(fields)
        group[1].append(place)
    return [places for open_groups in found.values() for _, places in open_groups]


def suspects(runner: ProbeRunner, rows: Sequence[Row], *, halving: bool = False) -> list[Row]:
    """The rows that must be tried alone, because they weren't seen to score right together."""
    shared = runner.gates | {a.fact[0] for a in runner.policy.awards if not a.is_modifier}
    doubted: list[int] = []
    for places in combinable_groups(runner, [[row] for row in rows], shared):
        # Two modifiers with each other's points add up right, but not in every half.
        halves = [
            [place for at, place in enumerate(places) if at >> bit & 1]
            for bit in range((len(places) - 1).bit_length() if halving else 0)
        ]
        groups = ([[rows[place]] for place in group] for group in (places, *halves))
        if len(places) == 1 or not all(_scores_right(runner, *overlay(group)) for group in groups):
            doubted += places
    return [rows[place] for place in sorted(doubted)]


def _scores_right(runner: ProbeRunner, row: Row) -> bool:
    found = runner.run([row])
    if not found or runner.misscores(row, found):
        return False
    return bool(runner.policy.awards_for(row)) or found.values == runner.baseline.values
