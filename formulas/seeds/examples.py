"""Examples that staff save with a seed, and that every new version must pass."""

from django.db import transaction

from formulas.language import AGE_YEARS, REVIEW_DATE, Finding, Formula, fold
from formulas.models import Example, Seed
from holistic.accounts.actors import Actor
from holistic.accounts.validation import validate
from holistic.errors import Invalid

MAX_EXAMPLES = 500
MAX_EXAMPLE_ROWS = 1_000


def check_example(example: Example) -> None:
    """Refuse rows or a verdict that the latest version has no words for, and fix their spelling.

    The latest version may well fail the example: that is how a fault is pinned down for the next.
    """
    formula = example.seed.latest.formula
    if not isinstance(example.rows, list) or len(example.rows) > MAX_EXAMPLE_ROWS:
        raise Invalid({"rows": f"Give a list of at most {MAX_EXAMPLE_ROWS:,} rows."})
    if not isinstance(example.context, dict):
        raise Invalid({"context": "The context must be a JSON object."})
    example.rows = [formula.read_row(row, path=f"rows[{i}]") for i, row in enumerate(example.rows)]
    if labels := {fold(str(label)): str(label) for label in formula.verdicts}:
        if fold(example.verdict) not in labels:
            raise Invalid({"verdict": f"Choose from: {', '.join(labels.values())}."})
        example.verdict = labels[fold(example.verdict)]
    others = example.seed.examples.exclude(pk=example.pk)
    if others.filter(name=example.name).exists():
        raise Invalid({"name": "The seed already has an example with this name."})
    if others.count() >= MAX_EXAMPLES:
        raise Invalid({"seed": f"A seed may have at most {MAX_EXAMPLES} examples."})


@transaction.atomic
def save_example(*, actor: Actor, example: Example) -> Example:
    """Store a new or an edited example."""
    Seed.objects.select_for_update().get(pk=example.seed_id)
    example.author = str(actor)
    check_example(example)
    validate(example)
    example.save()
    return example


def failure_of(example: Example, formula: Formula) -> str | None:
    """How a version fails an example, if it does. A field that the version dropped is left out."""
    known = {fold(name) for name in (REVIEW_DATE, AGE_YEARS, *(f.name for f in formula.fields))}
    rows = [{name: v for name, v in row.items() if fold(name) in known} for row in example.rows]
    try:
        given = formula.evaluate(rows, context=example.context, as_of=example.as_of).verdict
    except Invalid as fault:
        return f"It can't be judged. {fault.detail}"
    if fold(str(given)) == fold(example.verdict):
        return None
    dropped = sorted({name for row in example.rows for name in row if fold(name) not in known})
    note = f" This version has no {', '.join(dropped)}." if dropped else ""
    return f"It should give {example.verdict!r}, but gives {given!r}.{note}"


def failed_examples(seed: Seed, formula: Formula) -> list[Finding]:
    return [
        Finding("error", "example_failed", "compute", f"The example {example.name!r} fails. {how}")
        for example in seed.examples.order_by("pk")
        if (how := failure_of(example, formula))
    ]
