"""A seed as a model writes it. Strict schemas can't hold free-form keys, so maps are lists here.

A reply in the stored form is read too: servers that don't enforce a schema often send one.
"""

import json
from contextlib import suppress
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, WithJsonSchema, model_validator

from holistic.text.lenient import Lenient

# Asked for as text; a number or an object is left for the checker to judge.
Text = Annotated[Any, WithJsonSchema({"type": "string"})]
# Asked for, not enforced: without an end in its grammar, a small model can list words for ever.
Few = Annotated[list[str], Field(json_schema_extra={"maxItems": 12})]
Many = Annotated[list[str], Field(json_schema_extra={"maxItems": 60})]

_KEYS_OF = {
    "count": ("where",),
    "sum": ("expr", "where"),
    "expr": ("expr", "where"),
    "case": ("source", "rules", "where"),
    "lookup": ("source", "table", "default"),
}


def _pairs(key: str, value: str) -> BeforeValidator:
    def as_list(data: Any) -> Any:
        return [{key: k, value: v} for k, v in data.items()] if isinstance(data, dict) else data

    return BeforeValidator(as_list)


class Value(Lenient):
    name: str
    description: str = ""


class DraftField(Lenient):
    name: str
    type: Literal["enum", "bool", "int", "float", "string"]
    description: str = ""
    values: Annotated[list[Value], _pairs("name", "description")] = []

    def stored(self) -> dict[str, Any]:
        values = {value.name: value.description for value in self.values}
        return _filled(self.model_dump() | {"values": values if self.type == "enum" else {}})


class Rule(Lenient):
    when: Text
    then: Text

    @model_validator(mode="before")
    @classmethod
    def _read_else(cls, data: Any) -> Any:
        if isinstance(data, dict) and data.get("else") is not None:
            return {"when": "else", "then": data["else"]}
        return data

    def stored(self) -> dict[str, Any]:
        is_default = str(self.when).strip().lower() in ("else", "otherwise", "default", "")
        return {"else": self.then} if is_default else {"when": self.when, "then": self.then}


class LookupRow(Lenient):
    key: str
    value: float


class DraftStep(Lenient):
    name: str
    op: Literal["count", "sum", "expr", "case", "lookup"]
    expr: Text = ""
    where: Text = ""
    source: str = ""
    rules: list[Rule] = []
    table: Annotated[list[LookupRow], _pairs("key", "value")] = []
    default: Text = ""

    def stored(self) -> dict[str, Any]:
        rules = [rule.stored() for rule in self.rules]
        if self.default != "" and not any("else" in rule for rule in rules):
            rules.append({"else": self.default})
        parts = self.model_dump() | {
            "where": _decoded(self.where),
            "rules": rules,
            "table": {row.key: row.value for row in self.table},
        }
        return _filled({key: parts[key] for key in ("name", "op", *_KEYS_OF[self.op])})


class Filter(Lenient):
    keywords: Many = []


class Extract(Lenient):
    fields: list[DraftField] = []


class SearchStrategy(Lenient):
    priority_keywords: Few = []
    priority_expr: str = ""
    stopping_condition: str = ""
    early_verdict_expr: str = ""
    use_embeddings_when: str = ""


class ExpansionHints(Lenient):
    domain: str = ""
    expand_on: Few = []


class SeedDraft(Lenient):
    task_name: str = ""
    filter: Filter = Filter()
    extract: Extract
    compute: list[DraftStep]
    output: Few = []
    search_strategy: SearchStrategy = SearchStrategy()
    expansion_hints: ExpansionHints = ExpansionHints()
    assumptions: Many = []

    def stored(self) -> dict[str, Any]:
        """The seed in the form that is checked and kept."""
        return _filled(
            {
                "task_name": self.task_name,
                "filter": self.filter.model_dump(),
                "extract": {"fields": [field.stored() for field in self.extract.fields]},
                "compute": [step.stored() for step in self.compute],
                "output": self.output,
                "search_strategy": _filled(self.search_strategy.model_dump()),
                "expansion_hints": _filled(self.expansion_hints.model_dump()),
            }
        )


def _decoded(where: Any) -> Any:
    """A model that knows the stored form, but must send text, sends that form as JSON text."""
    with suppress(ValueError, RecursionError):
        if isinstance(where, str) and where.lstrip().startswith("{"):
            return json.loads(where)
    return where


def _filled(parts: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in parts.items() if value not in ("", [], {})}
