"""The extraction prompt. The definitions precede the document, so providers can cache them."""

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
    fields = [_described(field) for field in formula.fields]
    # With no field, only the seed's name and keywords say which documents count.
    topics = [] if fields else [formula.seed.task_name, *formula.seed.filter.keywords]
    about = ", ".join(filter(None, topics))
    return render("formulas", "extract.txt", fields=fields, about=about, form=form)


def question(form: AnswerForm) -> str:
    """It follows the document: asked earlier, a small model answers by the general tone."""
    topic = form.topic and form.topic.replace("_", " ")
    return render("formulas", "extract_question.txt", topic=topic)


def _described(field: SeedField) -> dict[str, object]:
    values = [
        (json.dumps(label, ensure_ascii=False) if field.type == "enum" else label, meaning)
        for label, meaning in field.values.items()
    ]
    return {**field.model_dump(), "kind": _KINDS.get(field.type), "values": values}
