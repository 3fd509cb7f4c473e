from typing import Literal

import pytest
from pydantic import BaseModel, Field

from holistic.llm.schemas import plain_schema, prompt_schema


class Step(BaseModel):
    title: str = Field(max_length=5000, pattern=r"\d")
    kind: Literal["walk"] = "walk"


class Outing(BaseModel):
    steps: list[Step] = Field(min_length=1, description="In order.")
    note: str | None = None


def test_a_strict_schema_is_closed_and_has_only_portable_keywords():
    step = {
        "type": "object",
        "properties": {"title": {"type": "string"}, "kind": {"type": "string", "enum": ["walk"]}},
        "required": ["title", "kind"],
        "additionalProperties": False,
    }
    assert plain_schema(Outing) == {
        "type": "object",
        "properties": {
            "steps": {"type": "array", "description": "In order.", "minItems": 1, "items": step},
            "note": {"anyOf": [{"type": "string"}, {"type": "null"}]},
        },
        "required": ["steps", "note"],
        "additionalProperties": False,
    }


def test_a_loose_schema_keeps_optional_fields_optional():
    assert plain_schema(Outing, strict=False)["required"] == ["steps"]


def test_the_prompt_keeps_a_field_named_title():
    assert list(prompt_schema(Outing)["$defs"]["Step"]["properties"]) == ["title", "kind"]


def test_free_form_keys_are_refused():
    class Table(BaseModel):
        points: dict[str, int]

    with pytest.raises(TypeError, match="free-form keys"):
        plain_schema(Table)
