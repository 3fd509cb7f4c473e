"""Agreeing with a version's edge cases, which makes them the seed's examples."""

import json
from collections.abc import Collection
from datetime import date
from functools import lru_cache

from django.db import transaction

from formulas.language import load
from formulas.models import Example, SeedVersion
from formulas.seeds.edge_cases import Case, EdgeCases, edge_cases
from formulas.seeds.examples import save_example
from holistic.accounts.actors import Actor
from holistic.errors import Invalid


def cases_of(version: SeedVersion) -> EdgeCases:
    """Ages count from the day when the version was made, so its cases never change."""
    return _cases(version.source, version.created_at.date())


@lru_cache(maxsize=8)
def _cases(source: str, as_of: date) -> EdgeCases:
    return edge_cases(load(json.loads(source)), as_of)


def expected_verdicts(version: SeedVersion) -> dict[str, str]:
    """By name. A case is agreed if its name is here with its verdict."""
    return dict(version.seed.examples.values_list("name", "verdict"))


def chosen_cases(version: SeedVersion, keys: Collection[str]) -> list[Case]:
    edges = cases_of(version).edges if keys else []
    cases = {case.key: case for edge in edges for case in edge.cases}
    if unknown := [key for key in keys if key not in cases]:
        raise Invalid({"cases": f"This version has no case {unknown[0][:40]}."})
    return [cases[key] for key in dict.fromkeys(keys)]


@transaction.atomic
def agree(*, actor: Actor, version: SeedVersion, cases: Collection[Case]) -> list[Example]:
    """A case that was agreed before, with another verdict, takes the new one."""
    held = {
        each.name: each for each in version.seed.examples.filter(name__in=[c.name for c in cases])
    }
    saved = []
    for case in cases:
        example = held.get(case.name) or Example(seed=version.seed, name=case.name)
        example.rows, example.context = case.rows, case.context
        example.as_of, example.verdict = case.as_of, case.verdict
        saved.append(save_example(actor=actor, example=example, version=version))
    return saved
