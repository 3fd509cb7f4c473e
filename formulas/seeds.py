"""Checking seeds, and storing them as immutable versions."""

import json
from collections.abc import Sequence
from typing import Any

from django.db import transaction

from formulas.agenda_check import findings_of
from formulas.language import Finding, Formula, InvalidSeed, load
from formulas.models import Seed, SeedVersion
from formulas.saved_examples import failed_examples
from holistic.accounts.actors import Actor
from holistic.errors import Invalid

MAX_AGENDA_CHARS = 200_000


def parse_seed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Invalid({"seed": f"This is not valid JSON: {error}."}) from None


def check_seed(definition: Any, *, agenda: str = "") -> list[Finding]:
    """Everything wrong with a seed, by itself and against its agenda."""
    try:
        return findings_of(load(definition), agenda)
    except InvalidSeed as refusal:
        return list(refusal.findings)


@transaction.atomic
def create_seed(
    *, actor: Actor, definition: Any, agenda: str = "", assumptions: Sequence[str] = ()
) -> SeedVersion:
    """Store a new seed and return its first version, or raise InvalidSeed."""
    formula = load(definition)
    version = _checked_version(actor, formula, definition, agenda, assumptions)
    version.seed = Seed.objects.create(name=(formula.seed.task_name or "Untitled seed")[:200])
    version.number = 1
    version.save()
    return version


@transaction.atomic
def add_version(
    *,
    actor: Actor,
    seed: Seed,
    definition: Any,
    agenda: str | None = None,
    assumptions: Sequence[str] = (),
) -> SeedVersion:
    """Store the next version. With `agenda` None it is held to the last version's agenda.

    It must also pass each of the seed's saved examples.
    """
    latest = Seed.objects.select_for_update().get(pk=seed.pk).latest
    formula = load(definition)
    if agenda is None or agenda == latest.agenda:
        agenda, assumptions = latest.agenda, assumptions or latest.assumptions
    failures = failed_examples(seed, formula)
    version = _checked_version(actor, formula, definition, agenda, assumptions, failures)
    version.seed, version.number = seed, latest.number + 1
    version.save()
    return version


@transaction.atomic
def revise_seed(
    *, actor: Actor, seed: Seed, name: str, definition: Any, agenda: str
) -> SeedVersion:
    """Rename a seed, and add a version if its rules or its agenda changed. Gives the latest."""
    seed.name = name
    seed.save(update_fields=["name"])
    latest = seed.latest
    # A browser rewrites line endings, which is no change.
    if agenda.strip().splitlines() == latest.agenda.strip().splitlines():
        agenda = latest.agenda
    if (definition, agenda) == (latest.definition, latest.agenda):
        return latest
    return add_version(actor=actor, seed=seed, definition=definition, agenda=agenda)


def _checked_version(
    actor: Actor,
    formula: Formula,
    definition: Any,
    agenda: str,
    assumptions: Sequence[str],
    failures: Sequence[Finding] = (),
) -> SeedVersion:
    findings = [*failures, *findings_of(formula, agenda)]
    if any(finding.severity == "error" for finding in findings):
        raise InvalidSeed(findings)
    return SeedVersion(
        source=json.dumps(definition, indent=2, ensure_ascii=False),
        agenda=agenda,
        assumptions=list(assumptions),
        problems=[finding.as_dict() for finding in findings],
        author=str(actor),
    )
