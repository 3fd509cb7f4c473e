"""The shape of a seed. What its expressions mean is checked in `steps` and `type_check`."""

import re
import unicodedata
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    model_validator,
)

from formulas.language import limits
from formulas.language.findings import shown
from formulas.language.values import fold


def _identifier(name: str) -> str:
    # Hindi and Thai write vowels as combining marks, which \w leaves out.
    unmarked = "".join("_" if unicodedata.category(c) in ("Mn", "Mc") else c for c in name.strip())
    if not re.fullmatch(r"[^\W\d_]\w{0,199}", unmarked):
        raise ValueError(f"{shown(name)} is not a name: use a letter, then letters, digits or _")
    return name.strip()


def _number_as_text(value: object) -> object:
    return str(value) if type(value) in (int, float, bool) else value


def _described(values: object) -> object:
    if not isinstance(values, dict):
        raise ValueError('Write the values as an object: {"value": "what it means"}')
    return {label: "" if text is None else text for label, text in values.items()}


Identifier = Annotated[str, AfterValidator(_identifier)]
Expression = Annotated[
    str, BeforeValidator(_number_as_text, json_schema_input_type=str | float | bool)
]
Values = Annotated[
    dict[str, str],
    Field(max_length=limits.MAX_ENUM_VALUES),
    BeforeValidator(_described, json_schema_input_type=dict[str, str | None]),
]
Keywords = Annotated[list[str], Field(max_length=limits.MAX_KEYWORDS)]
Where = Annotated[
    Any,
    Field(
        description="Which rows count: an object of field tests, or a condition.",
        json_schema_extra={"type": ["object", "array", "string", "null"]},
    ),
]


def _publish(schema: dict[str, Any]) -> None:
    schema["patternProperties"] = {"^_": {}}
    for name, part in schema["properties"].items():
        if name not in schema.get("required", ()):
            schema["properties"][name] = {"anyOf": [part, {"type": "null"}]}


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, json_schema_extra=_publish)

    @model_validator(mode="before")
    @classmethod
    def _drop_comments_and_nulls(cls, data: object) -> object:
        if not isinstance(data, dict):
            return data
        return {k: v for k, v in data.items() if v is not None and not str(k).startswith("_")}


class Filter(Part):
    keywords: Keywords = []


class SeedField(Part):
    """One fact that is read from each document."""

    name: Identifier
    type: Literal["enum", "string", "int", "float", "bool"]
    values: Values = {}
    description: str = ""

    @model_validator(mode="after")
    def _enum_has_distinct_values(self) -> Self:
        labels = {fold(label) for label in self.values}
        if self.type == "enum" and (not labels or "" in labels):
            raise ValueError(f"The enum {self.name} needs values, and none may be blank")
        if len(labels) < len(self.values):
            raise ValueError(f"Two values of {self.name} differ only in case or outer spaces")
        return self


class Extract(Part):
    fields: list[SeedField] = Field(max_length=limits.MAX_FIELDS)


class Count(Part):
    """The number of rows that pass `where`."""

    name: Identifier
    op: Literal["count"]
    where: Where = None
    description: str = ""


class Sum(Part):
    """`expr`, added up over the rows that pass `where`."""

    name: Identifier
    op: Literal["sum"]
    expr: Expression
    where: Where = None
    description: str = ""


class Expr(Part):
    """An expression over earlier values and the subject's attributes."""

    name: Identifier
    op: Literal["expr"]
    expr: Expression
    description: str = ""


class Rule(Part):
    when: Any = None
    then: Any = None
    otherwise: Any = Field(None, alias="else")

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if self.model_fields_set not in ({"when", "then"}, {"otherwise"}):
            raise ValueError('A rule has "when" and "then", or "else" alone')
        return self


class Case(Part):
    """The first rule that matches. Over an extraction field it is summed across rows."""

    name: Identifier
    op: Literal["case"]
    source: str = ""
    rules: list[Rule] = Field(min_length=1)
    where: Where = None
    description: str = ""


class Lookup(Part):
    """The largest value whose key occurs in one of the subject's attributes."""

    name: Identifier
    op: Literal["lookup"]
    source: str
    table: dict[str, Expression]
    default: Expression = "0"
    description: str = ""


Operation = Count | Sum | Expr | Case | Lookup


class SearchStrategy(Part):
    priority_keywords: Keywords = []
    priority_expr: Expression = ""
    stopping_condition: Expression = ""
    early_verdict_expr: Expression = ""
    use_embeddings_when: Expression = ""


class ExpansionHints(Part):
    domain: str = ""
    expand_on: Keywords = []


class Seed(Part):
    """A Formula Seed: what to read from documents, and how that becomes a verdict."""

    task_name: str = ""
    description: str = ""
    filter: Filter
    extract: Extract
    compute: list[Annotated[Operation, Field(discriminator="op")]] = Field(
        min_length=1, max_length=limits.MAX_STEPS
    )
    output: list[str] = Field(min_length=1, max_length=limits.MAX_STEPS)
    search_strategy: SearchStrategy = SearchStrategy()
    expansion_hints: ExpansionHints = ExpansionHints()


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **Seed.model_json_schema()}
