"""Examples that staff save with a seed, and that a version must pass to be published."""

from dataclasses import dataclass
from typing import Any

from django.db import transaction

from formulas.language import AGE_YEARS, REVIEW_DATE, Finding, fold
from formulas.models import Example, Seed, SeedVersion
from formulas.seeds.renames import FieldNames
from holistic.accounts.actors import Actor
from holistic.accounts.validation import validate
from holistic.errors import Invalid

MAX_EXAMPLES = 500
MAX_EXAMPLE_ROWS = 1_000


@dataclass(frozen=True)
class Tried:
    """What a version makes of an example. `verdict` is None if it can't be judged."""

    example: Example
    verdict: str | None
    failure: str | None


def check_example(example: Example, version: SeedVersion | None = None) -> None:
    """Refuse rows or a verdict that the seed has no words for, and fix their spelling.

    The version may well fail the example: that is how a fault is pinned down for the next.
    """
    if not isinstance(example.rows, list) or len(example.rows) > MAX_EXAMPLE_ROWS:
        raise Invalid({"rows": f"Give a list of at most {MAX_EXAMPLE_ROWS:,} rows."})
    if not isinstance(example.context, dict):
        raise Invalid({"context": "The context must be a JSON object."})
    try:
        _spell(example, FieldNames(version or example.seed.working))
    except Invalid:
        # A program knows nothing of a draft's fields.
        if version or example.seed.current == example.seed.working:
            raise
        _spell(example, FieldNames(example.seed.current))
    others = example.seed.examples.exclude(pk=example.pk)
    if others.filter(name=example.name).exists():
        raise Invalid({"name": "The seed already has an example with this name."})
    if others.count() >= MAX_EXAMPLES:
        raise Invalid({"seed": f"A seed may have at most {MAX_EXAMPLES} examples."})


def _spell(example: Example, names: FieldNames) -> None:
    renamed = enumerate(_renamed(example.rows, names))
    rows = [names.formula.read_row(row, path=f"rows[{i}]") for i, row in renamed]
    if labels := {fold(str(label)): str(label) for label in names.formula.verdicts}:
        if fold(example.verdict) not in labels:
            raise Invalid({"verdict": f"Choose from: {', '.join(labels.values())}."})
        example.verdict = labels[fold(example.verdict)]
    example.rows = rows


def _renamed(rows: list[Any], names: FieldNames) -> list[Any]:
    new = names.of_any(sorted({name for row in rows if isinstance(row, dict) for name in row}))
    # A field that is spelt in two ways is left for the row's reader to refuse.
    return [
        {new.get(name, name): value for name, value in row.items()}
        if isinstance(row, dict) and len({new.get(name, name) for name in row}) == len(row)
        else row
        for row in rows
    ]


@transaction.atomic
def save_example(*, actor: Actor, example: Example, version: SeedVersion | None = None) -> Example:
    """Store a new or an edited example, which is in the words of `version` if one is given."""
    Seed.objects.select_for_update().get(pk=example.seed_id)
    example.author = str(actor)
    check_example(example, version)
    validate(example)
    example.save()
    return example


def restate_example(*, actor: Actor, example: Example, version: SeedVersion) -> None:
    """Have an example expect what the version gives, because the policy has changed."""
    names = FieldNames(version)
    if (verdict := try_example(example, names).verdict) is None:
        raise Invalid({"example": f"This version can't judge {example}. Edit it, or delete it."})
    example.rows, example.verdict = _known_rows(example, names)[0], verdict
    save_example(actor=actor, example=example, version=version)


def _known_rows(example: Example, names: FieldNames) -> tuple[list[dict[str, Any]], list[str]]:
    """Its rows without the fields that the version lacks, and those fields."""
    fields = (field.name for field in names.formula.fields)
    known, rows = set(map(fold, (REVIEW_DATE, AGE_YEARS, *fields))), _renamed(example.rows, names)
    dropped = sorted({name for row in rows for name in row if fold(name) not in known})
    return [{name: v for name, v in row.items() if name not in dropped} for row in rows], dropped


def try_example(example: Example, names: FieldNames) -> Tried:
    rows, dropped = _known_rows(example, names)
    try:
        given = names.formula.evaluate(rows, context=example.context, as_of=example.as_of).verdict
    except Invalid as fault:
        return Tried(example, None, f"It can't be judged. {fault.detail}")
    note = f" This version has no {', '.join(dropped)}." if dropped else ""
    failure = f"It should give {example.verdict!r}, but gives {given!r}.{note}"
    return Tried(
        example, str(given), None if fold(str(given)) == fold(example.verdict) else failure
    )


def tried_examples(version: SeedVersion) -> list[Tried]:
    names = FieldNames(version)
    return [try_example(example, names) for example in version.seed.examples.order_by("pk")]


def failed_examples(version: SeedVersion) -> list[Finding]:
    return [
        Finding(
            "error",
            "example_failed",
            "compute",
            f"The example {each.example.name!r} fails. {each.failure}",
        )
        for each in tried_examples(version)
        if each.failure
    ]
