"""What both databases and a terminal can hold."""

import json
import re
from typing import Any

UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def storable(text: str) -> str:
    """Drop NUL, which PostgreSQL refuses, and lone surrogates, which UTF-8 can't encode."""
    return UNSTORABLE.sub("", text)


def printable(text: str) -> str:
    """Drop the control characters that a terminal would obey."""
    return _CONTROLS.sub("", storable(text))


def loads_storable(text: str) -> Any:
    """Parse JSON that a model wrote, making each string storable."""
    return _cleaned(json.loads(text, strict=False, parse_constant=lambda _: None))


def _cleaned(value: Any) -> Any:
    if isinstance(value, dict):
        return {storable(key): _cleaned(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_cleaned(item) for item in value]
    return storable(value) if isinstance(value, str) else value
