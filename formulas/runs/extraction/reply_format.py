"""The format of the model's reply, which is built from a seed's fields."""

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
    """A reply says whether the document is relevant, then each field, then the passages used.

    Relevance comes first, because after a negative value a small model goes on to say no.
    """

    def __init__(self, formula: Formula) -> None:
        self.formula = formula
        taken = {fold(field.name) for field in formula.fields}
        keys = [_free_name(spelling, taken) for spelling in ("topic_mentioned", "relevant")]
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
            relevant=_yes_or_no(keys),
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


def _yes_or_no(keys: list[str]) -> tuple[Any, Any]:
    """Asked for a boolean, a small model says false far too often. pydantic reads both."""
    schema = WithJsonSchema({"type": "string", "enum": ["yes", "no"]})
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
