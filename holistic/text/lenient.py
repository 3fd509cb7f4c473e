"""Forgiving what people and models get slightly wrong in a pydantic type's input."""

from difflib import get_close_matches
from typing import Any

from pydantic import BaseModel, model_validator


class Lenient(BaseModel):
    """Null means "not given"."""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, data: Any) -> Any:
        if isinstance(data, dict):
            return {key: value for key, value in data.items() if value is not None}
        return data


class Foreign(BaseModel):
    """Another system's document. The API ignores its other fields, unless one is a misspelling."""

    @model_validator(mode="before")
    @classmethod
    def _without_other_fields(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        kept = set(cls.model_fields)
        for missing in kept - data.keys():
            kept.update(get_close_matches(missing, list(data)[:100], cutoff=0.8))
        return {key: value for key, value in data.items() if key in kept}


def lowered(word: Any) -> Any:
    """For a `BeforeValidator` on a choice of lower-case words."""
    return word.strip().lower() if isinstance(word, str) else word
