"""The extraction prompt. It is part of each stored answer's key, so an edit repeats paid calls.

The definitions precede the document, where providers can cache them. Placed after it, they make
a small model lose sight of the document.
"""

import json

from formulas.language import Formula, SeedField
from formulas.runs.extraction.reply_format import ReplyFormat
from holistic.llm.prompts import render

QUESTION = "Does the document mention any of the topics defined above?"

_KINDS = {
    "bool": "true or false",
    "int": "a whole number, or null",
    "float": "a number, or null",
    "string": "a short text, or null",
}


def system_prompt(formula: Formula, form: ReplyFormat) -> str:
    fields = [_described(field) for field in formula.fields]
    # With no field, only the seed's name and keywords say which documents count.
    topics = [] if fields else [formula.seed.task_name, *formula.seed.filter.keywords]
    about = ", ".join(filter(None, topics))
    return render("formulas", "extract.txt", fields=fields, about=about, form=form)


def _described(field: SeedField) -> dict[str, object]:
    values = [
        (json.dumps(label, ensure_ascii=False) if field.type == "enum" else label, meaning)
        for label, meaning in field.values.items()
    ]
    return {**field.model_dump(), "kind": _KINDS.get(field.type), "values": values}
