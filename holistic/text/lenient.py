"""Forgiving what people and models get slightly wrong in a pydantic type's input."""

from typing import Any

from pydantic import BaseModel, model_validator


class Lenient(BaseModel):
    """Null means "not given", and fields that other systems add are ignored."""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, data: Any) -> Any:
        if isinstance(data, dict):
            return {key: value for key, value in data.items() if value is not None}
        return data


def lowered(word: Any) -> Any:
    """For a `BeforeValidator` on a choice of lower-case words."""
    return word.strip().lower() if isinstance(word, str) else word
