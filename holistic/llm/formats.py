"""Asking for JSON in the strictest way that a server takes, and remembering what it refuses."""

import re
from collections.abc import Callable
from enum import IntEnum
from typing import Any, TypeVar

from django.conf import settings

from holistic.llm.failures import ProviderError
from holistic.llm.schemas import narrow_schema

Result = TypeVar("Result")
JsonFormat = dict[str, Any] | None

_ABOUT_FORMATS = re.compile(
    r"schema|(response|text).format|json.(object|mode)|grammar|structured", re.IGNORECASE
)
_ABOUT_KEYWORDS = re.compile(r"(max|min)(Items|imum)\b|\bstrict\b|additionalProperties")


class Way(IntEnum):
    SCHEMA = 0
    NARROW_SCHEMA = 1
    JSON_MODE = 2
    PROMPT_ALONE = 3


learnt: dict[tuple[str, str, str], Way] = {}


def in_best_format(
    model: str,
    name: str,
    schema: dict[str, Any],
    call: Callable[[JsonFormat, bool], Result],
    *,
    strict: bool,
) -> Result:
    """`call` gets the format, and whether the prompt must make up for what the format lacks."""
    name = re.sub(r"[^A-Za-z0-9_-]", "_", name)[:64]
    key = (settings.OPENAI_BASE_URL, model, name)
    way = learnt.get(key, Way.SCHEMA)
    while True:
        try:
            return call(_format(way, name, schema, strict), way > Way.SCHEMA)
        except ProviderError as error:
            rejected = error.code == "model_rejected_request"
            keyword = rejected and way == Way.SCHEMA and _ABOUT_KEYWORDS.search(error.detail)
            named = keyword or _ABOUT_FORMATS.search(error.detail)
            if way < Way.JSON_MODE and (rejected or named):
                way = Way.NARROW_SCHEMA if keyword else Way.JSON_MODE
            elif way == Way.JSON_MODE and rejected and named:
                way = Way.PROMPT_ALONE
            else:
                raise
            if rejected and named:
                learnt[key] = way


def _format(way: Way, name: str, schema: dict[str, Any], strict: bool) -> JsonFormat:
    match way:
        case Way.SCHEMA:
            return {"type": "json_schema", "name": name, "strict": strict, "schema": schema}
        case Way.NARROW_SCHEMA:
            return _format(Way.SCHEMA, name, narrow_schema(schema), strict=True)
        case Way.JSON_MODE:
            return {"type": "json_object"}
        case Way.PROMPT_ALONE:
            return None
