"""The extraction prompt, in two layouts. Small edits move a small model's results a long way.

A lone field's definition follows the question: read earlier, it makes such a model answer by the
document's general tone. Several definitions precede the document, where providers can cache them:
placed after it, they make the model lose sight of it.
"""

import json

from formulas.language import Formula, SeedField
from formulas.runs.extraction.reply_format import ReplyFormat
from holistic.llm.prompts import render

_KINDS = {
    "bool": "true or false",
    "int": "a whole number, or null",
    "float": "a number, or null",
    "string": "a short text, or null",
}


def system_prompt(formula: Formula, form: ReplyFormat) -> str:
    if form.topic:
        return render("formulas", "extract_topic.txt")
    fields = [_described(field) for field in formula.fields]
    # With no field, only the seed's name and keywords say which documents count.
    topics = [] if fields else [formula.seed.task_name, *formula.seed.filter.keywords]
    about = ", ".join(filter(None, topics))
    return render("formulas", "extract.txt", fields=fields, about=about, form=form)


def question(form: ReplyFormat) -> str:
    """All that follows the document."""
    field = form.topic and _described(form.formula.fields[0])
    return render("formulas", "extract_question.txt", question=form.question, field=field)


def _described(field: SeedField) -> dict[str, object]:
    values = [
        (json.dumps(label, ensure_ascii=False) if field.type == "enum" else label, meaning)
        for label, meaning in field.values.items()
    ]
    return {**field.model_dump(), "kind": _KINDS.get(field.type), "values": values}
