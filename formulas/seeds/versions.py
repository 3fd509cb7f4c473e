"""Checking seeds, and storing them as immutable versions."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.db import transaction

from formulas.compiling.agenda_check import findings_of
from formulas.language import Finding, InvalidSeed, load
from formulas.models import Seed, SeedVersion
from formulas.seeds.examples import failed_examples
from formulas.seeds.publishing import mark_published
from formulas.seeds.renames import checked_renames, evident_renames
from holistic.accounts.actors import Actor
from holistic.database.restarts import outside_transaction, restartable
from holistic.errors import Invalid, NotFound, StaleRevision

MAX_AGENDA_CHARS = 200_000


@dataclass(frozen=True)
class Checked:
    """A version and its findings before it is stored. Checking is slow, so it holds no lock."""

    definition: Any
    agenda: str
    assumptions: Sequence[str]
    draft: bool
    follows: SeedVersion | None
    # This is called if another version is stored first.
    check_again: Callable[[], "Checked"]
    name: str
    findings: Sequence[Finding]
    renames: Mapping[str, str]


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


def source_of(definition: Any) -> str:
    return json.dumps(definition, indent=2, ensure_ascii=False)


def check_version(
    definition: Any,
    *,
    seed: Seed | None = None,
    agenda: str | None = None,
    assumptions: Sequence[str] = (),
    renames: Mapping[str, str] | None = None,
    draft: bool = False,
) -> Checked:
    """The next version of `seed`, or the first of a new one. Only a draft may fail its examples.

    With `agenda` None it is held to the agenda of the version that it builds on. With `renames`
    None, only the fields that differ in nothing but their names count as renamed.
    """
    asked: dict[str, Any] = {"agenda": agenda, "assumptions": assumptions, "renames": renames}
    again = partial(check_version, definition, seed=seed, draft=draft, **asked)
    latest, base = (seed.latest, base_of(seed, draft=draft)) if seed else (None, None)
    if base and agenda in (None, base.agenda):
        agenda, assumptions = base.agenda, assumptions or base.assumptions
    checked = partial(Checked, definition, agenda or "", assumptions, draft, latest, again)
    try:
        formula = load(definition)
    except InvalidSeed as refusal:
        return checked("", refusal.findings, {})
    findings, found = findings_of(formula, agenda or ""), {}
    if latest:
        evident = evident_renames(latest.formula, formula)
        found = evident if renames is None else checked_renames(latest.formula, formula, renames)
        unsaved = SeedVersion(seed=latest.seed, number=latest.number + 1, renames=found)
        unsaved.formula = formula
        findings = [*([] if draft else failed_examples(unsaved)), *findings]
    return checked(formula.seed.task_name, findings, found)


def base_of(seed: Seed, *, draft: bool) -> SeedVersion:
    """What is published at once must not carry someone's draft with it."""
    return seed.working if draft else seed.current


def require_latest(seed: Seed, follows: int | None) -> None:
    """Refuse an edit that began from a version which is no longer the latest."""
    if follows is not None and (latest := seed.latest).number != follows:
        raise StaleRevision(
            f"{latest.author} saved version {latest.number} after this edit of version {follows} "
            "began, so the edit was not saved."
        )


@restartable
@transaction.atomic
def store_version(*, actor: Actor, checked: Checked, follows: int | None = None) -> SeedVersion:
    """Raises InvalidSeed if the check found an error. An edit says which one it `follows`."""
    if checked.follows:
        seed = Seed.objects.select_for_update().filter(pk=checked.follows.seed_id).first()
        if seed is None:
            raise NotFound("The seed has been deleted.")
        require_latest(seed, follows)
        if (latest := seed.latest) != checked.follows:
            checked = outside_transaction(("seed after", latest.pk), checked.check_again)
    if any(finding.severity == "error" for finding in checked.findings):
        raise InvalidSeed(checked.findings)
    last = checked.follows
    version = SeedVersion.objects.create(
        seed=last.seed if last else Seed.objects.create(name=checked.name[:200] or "Untitled seed"),
        number=last.number + 1 if last else 1,
        source=source_of(checked.definition),
        agenda=checked.agenda,
        assumptions=list(checked.assumptions),
        problems=[finding.as_dict() for finding in checked.findings],
        renames=checked.renames,
        author=str(actor),
    )
    if not checked.draft:
        mark_published(actor, version)
    return version


def create_seed(
    *,
    actor: Actor,
    definition: Any,
    agenda: str = "",
    assumptions: Sequence[str] = (),
    draft: bool = False,
) -> SeedVersion:
    """Store a new seed and return its first version, or raise InvalidSeed."""
    checked = check_version(definition, agenda=agenda, assumptions=assumptions, draft=draft)
    return store_version(actor=actor, checked=checked)


def revise_seed(
    *, actor: Actor, seed: Seed, name: str, definition: Any, agenda: str, follows: int | None = None
) -> SeedVersion:
    """Rename a seed, and add a draft if its rules or its agenda changed. Gives the result."""
    base = seed.working
    # A browser rewrites line endings, which is no change.
    if agenda.strip().splitlines() == base.agenda.strip().splitlines():
        agenda = base.agenda
    is_changed = (definition, agenda) != (base.definition, base.agenda)
    checked = (
        check_version(definition, seed=seed, agenda=agenda, draft=True) if is_changed else None
    )
    with transaction.atomic():
        if name != seed.name:
            seed.name = name
            seed.save(update_fields=["name"])
        return store_version(actor=actor, checked=checked, follows=follows) if checked else base
