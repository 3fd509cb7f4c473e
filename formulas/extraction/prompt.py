"""The extraction prompt. Only the last message varies, so providers can cache the rest.

A small model answers by a document's general tone, even on a topic that it never raises.
The examples, and a note written before the answer, are there to counter that.
"""

import json
from collections.abc import Iterable, Iterator

from formulas.extraction import passages
from formulas.extraction.answers import AnswerForm
from formulas.language import Formula, SeedField
from holistic.llm.prompts import render
from holistic.llm.transcript import Reply, User

_KINDS = {
    "bool": "true or false",
    "int": "a whole number, or null",
    "float": "a number, or null",
    "string": "a short text, or null",
}


class ExtractionPrompt:
    def __init__(self, formula: Formula, form: AnswerForm) -> None:
        fields = [_described(field) for field in formula.fields]
        self.system = render("formulas", "extract.txt", fields=fields, form=form)
        self.examples = list(_examples(form))
        self._names = [field.name for field in formula.fields]

    @property
    def identity(self) -> list[str]:
        """Everything but the document that could change an answer."""
        return [self.system, *(entry.text for entry in self.examples), self.question("")]

    def question(self, text: str) -> str:
        return _question(text, self._names)


def _question(text: str, names: Iterable[str]) -> str:
    numbered = passages.numbered(text, passages.split(text))
    topics = [name.lower().replace("_", " ") for name in names]
    return render("formulas", "extract_question.txt", passages=numbered, topics=topics)


def _examples(form: AnswerForm) -> Iterator[User | Reply]:
    for example in json.loads(render("formulas", "extract_examples.json")):
        answer = {
            form.note_key: example["note"],
            form.relevant_key: bool(example["evidence"]),
            example["field"]: example["value"],
            form.evidence_key: example["evidence"],
        }
        yield User(text=_question(example["text"], [example["field"]]))
        yield Reply(text=json.dumps(answer))


def _described(field: SeedField) -> dict[str, object]:
    values = [
        (json.dumps(label, ensure_ascii=False) if field.type == "enum" else label, meaning)
        for label, meaning in field.values.items()
    ]
    return {**field.model_dump(), "kind": _KINDS.get(field.type), "values": values}
