"""The extraction prompt. Only the last message varies, so providers can cache the rest."""

import json

from formulas.extraction.answers import AnswerForm
from formulas.language import Formula, SeedField
from holistic.llm.prompts import render
from holistic.llm.transcript import Entry

_KINDS = {
    "bool": "true or false",
    "int": "a whole number, or null",
    "float": "a number, or null",
    "string": "a short text, or null",
}


class ExtractionPrompt:
    def __init__(self, formula: Formula, form: AnswerForm) -> None:
        self.system = render(
            "formulas",
            "extract.txt",
            fields=[_described(field) for field in formula.fields],
            relevant=form.relevant_key,
            evidence=form.evidence_key,
        )
        self.examples: list[Entry] = []
        self._topic = " or ".join(field.name.lower().replace("_", " ") for field in formula.fields)

    @property
    def identity(self) -> list[str]:
        """Everything but the document that could change an answer."""
        return [
            self.system,
            *(entry.model_dump_json() for entry in self.examples),
            self.question(""),
        ]

    def question(self, passages: str) -> str:
        return f"{passages}\n\nWhat does it say about {self._topic}?"


def _described(field: SeedField) -> dict[str, object]:
    values = [
        (json.dumps(label, ensure_ascii=False) if field.type == "enum" else label, meaning)
        for label, meaning in field.values.items()
    ]
    return {**field.model_dump(), "kind": _KINDS.get(field.type), "values": values}
