"""Finds the JSON in a text: alone, in prose or fences, or inside a stored model reply."""

import json
import re
from collections.abc import Iterator
from typing import Any

from routines.plan_import.parsed_plan import Unreadable

MAX_DEPTH = 20
MAX_VALUES = 200
"""How many places in the text are tried as the start of a JSON value."""

_OPENING = re.compile(r"\{\s*\"|\[\s*\{")
_STRING = r'("(?:[^"\\\n]|\\.)*+"?)'
_COMMENT = re.compile(rf"{_STRING}|(?<!\S)//.*")
_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*[}}\]])")
_SNIPPET = re.compile(r"(?<=[\w:] |[\w: ]`)\{.{0,80}\}")


def json_values(text: str) -> list[Any]:
    """Every JSON object or list of objects, allowing the comments and commas that models add.

    A broken one stops the search: its intact inner parts would pass for a whole plan.
    """
    for slip in (_COMMENT, _TRAILING_COMMA):
        text = slip.sub(r"\1", text)
    values: list[Any] = []
    position, decoder = 0, json.JSONDecoder(strict=False)
    for _ in range(MAX_VALUES):
        if not (opening := _OPENING.search(text, position)):
            break
        try:
            value, position = decoder.raw_decode(text, opening.start())
            values.append(value)
        except json.JSONDecodeError as error:
            if values and "\n" not in text[opening.start() : error.pos]:
                break
            snippet = _SNIPPET.match(text, opening.start())
            if not snippet or error.pos >= snippet.end():
                cause = f"its JSON is broken at line {error.lineno}: {error.msg}"
                raise Unreadable(cause) from None
            position = snippet.end()
        except (RecursionError, ValueError):
            raise Unreadable("its JSON is nested too deeply or has too long a number") from None
    return values


def text_before_json(text: str) -> str:
    return _OPENING.split(text, maxsplit=1)[0]


def texts_in(value: Any, depth: int = 0) -> Iterator[str]:
    """Strings that could hold a whole plan, as a stored model reply does."""
    if isinstance(value, str) and ("\n" in value or value.startswith("{")):
        yield value
    elif isinstance(value, dict | list) and depth < MAX_DEPTH:
        for inner in value.values() if isinstance(value, dict) else value:
            yield from texts_in(inner, depth + 1)
