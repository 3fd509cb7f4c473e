"""The shape of the model's answer, built from a seed's fields."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    WithJsonSchema,
    create_model,
)

from formulas.language import Formula, InvalidRow, SeedField, fold
from holistic.text.lenient import lowered

_WIRE_TYPES = {"int": "integer", "float": "number", "string": "string"}
_PASSAGES: dict[str, Any] = {"items": {"type": "integer", "minimum": 1}}
_RELEVANCE = "Yes if the document says anything on the matter, in any words. Many do not."
_EVIDENCE = "The numbers of the passages that you used."


class FaultyReply(ValueError):
    pass


@dataclass(frozen=True)
class ExtractedRow:
    fields: dict[str, Any] | None
    passages: list[int]


class ReplyFormat:
    """`{relevance, FIELD…, evidence}`. The seed reads the values: " Severe " is Severe.

    Relevance comes first: after a negative value, a small model goes on to say no. A question
    that names a topic is repeated before its answer, which keeps such a model on it.
    """

    def __init__(self, formula: Formula) -> None:
        self.formula = formula
        taken = {fold(field.name) for field in formula.fields}
        self.topic = _topic(formula)
        spellings = [f"{self.topic or 'topic'}_mentioned", "relevant"]
        opening: dict[str, Any] = {}
        if self.topic:
            self.question = f"Does the document mention {self.topic.replace('_', ' ')}?"
            opening["question"] = _repeated(self.question, _free_name("first_question", taken))
            # After a key named `answer`, a small model tries to end the reply.
            spellings.insert(0, "relevance")
        else:
            self.question = "Does the document mention any of the topics defined above?"
        keys = [_free_name(spelling, taken) for spelling in spellings]
        self.relevant_key = keys[0]
        self.evidence_key = _free_name("evidence", taken)
        evidence: Any = Field(
            [], alias=self.evidence_key, description=_EVIDENCE, json_schema_extra=_PASSAGES
        )
        # Aliases, because a seed may name a field `json` or `model_config`.
        fields: dict[str, Any] = {
            f"field_{at}": (Any, Field(None, alias=field.name, json_schema_extra=_schema(field)))
            for at, field in enumerate(formula.fields)
        }
        self.wire_type: type[BaseModel] = create_model(
            "Extraction",
            __config__=ConfigDict(extra="ignore"),
            **opening,
            relevant=_yes_or_no(keys, ["Yes", "No"] if self.topic else ["yes", "no"]),
            **fields,
            evidence=(list[int], evidence),
        )

    def read(self, reply: BaseModel, *, passages: int) -> ExtractedRow:
        given = reply.model_dump(by_alias=True, exclude_unset=True)
        numbers = given.pop(self.evidence_key, [])
        if not given.pop(self.relevant_key):
            return ExtractedRow(None, [])
        if any(not 1 <= number <= passages for number in numbers):
            raise FaultyReply(f"{self.evidence_key}: passages are numbered 1 to {passages}.")
        try:
            row = self.formula.read_row(given, path="reply")
        except InvalidRow as fault:
            raise FaultyReply(fault.detail) from None
        for field in self.formula.fields:
            answered = row if field.type in ("enum", "bool") else given
            if field.name not in answered:
                raise FaultyReply(f"{field.name}: it needs a value.")
        return ExtractedRow(row, numbers)


def _topic(formula: Formula) -> str | None:
    """A lone field names what is asked about. A flag's name, such as IS_LATE, is no topic."""
    fields = formula.fields
    return fields[0].name.lower() if len(fields) == 1 and fields[0].type != "bool" else None


def _repeated(question: str, key: str) -> tuple[Any, Any]:
    schema: dict[str, Any] = {"type": "string", "enum": [question]}
    return Any, Field(None, alias=key, json_schema_extra=schema, exclude=True)


def _yes_or_no(keys: list[str], words: list[str]) -> tuple[Any, Any]:
    """Asked for a boolean, a small model says false far too often. pydantic reads both."""
    schema = WithJsonSchema({"type": "string", "enum": words})
    names = AliasChoices(*keys)
    field = Field(validation_alias=names, serialization_alias=keys[0], description=_RELEVANCE)
    return Annotated[bool, BeforeValidator(lowered), schema], field


def _schema(field: SeedField) -> dict[str, Any]:
    if field.type == "enum":
        return {"type": "string", "enum": list(field.values)}
    if field.type == "bool":
        return {"type": "boolean"}
    # A document may not state a number or a detail, and the model must not invent one.
    return {"anyOf": [{"type": _WIRE_TYPES[field.type]}, {"type": "null"}]}


def _free_name(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "_"
    return name
