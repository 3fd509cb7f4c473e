"""The extraction prompt. After any edit, run `benchmarks.extraction_agreement` on the train split.

A small model answers by the document's general tone if the definitions come before it, or if the
prompt describes the reply. So the definitions come last, and the schema alone describes the reply.
"""

import json

from formulas.extraction.answers import AnswerForm
from formulas.language import Formula, SeedField
from holistic.llm.prompts import render

_KINDS = {
    "bool": "true or false",
    "int": "a whole number, or null",
    "float": "a number, or null",
    "string": "a short text, or null",
}


def system_prompt(formula: Formula, form: AnswerForm) -> str:
    """The same for every seed."""
    return render("formulas", "extract.txt")


def question(form: AnswerForm) -> str:
    """All that follows the document: the question, then the fields to fill in."""
    seed = form.formula.seed
    fields = [_described(field) for field in form.formula.fields]
    # With no field, only the seed's name and keywords say which documents count.
    topics = [] if fields else [seed.task_name, *seed.filter.keywords]
    about = ", ".join(filter(None, topics))
    return render(
        "formulas", "extract_question.txt", question=form.question, fields=fields, about=about
    )


def _described(field: SeedField) -> dict[str, object]:
    values = [
        (json.dumps(label, ensure_ascii=False) if field.type == "enum" else label, meaning)
        for label, meaning in field.values.items()
    ]
    return {**field.model_dump(), "kind": _KINDS.get(field.type), "values": values}
