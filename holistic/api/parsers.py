"""Reading JSON bodies, within limits."""

import io
import math
import re
from collections.abc import Mapping
from typing import IO, Any

from rest_framework.parsers import JSONParser

from holistic.errors import WHOLE_INPUT, Invalid, TooLarge
from holistic.text.sanitize import UNSTORABLE

MAX_JSON_DEPTH = 64
MAX_JSON_VALUES = 200_000
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_TOO_DEEP = f"JSON may be nested at most {MAX_JSON_DEPTH} levels deep."


class BoundedJSONParser(JSONParser):
    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        content, context = stream.read(), parser_context or {}
        text = content.decode(context["encoding"], errors="replace")
        refuse_crowded(text, context["view"].max_json_values)
        try:
            body = super().parse(io.BytesIO(content), media_type, parser_context)
        except RecursionError:
            raise Invalid({WHOLE_INPUT: _TOO_DEEP}) from None
        if not isinstance(body, dict):
            raise Invalid({WHOLE_INPUT: "The body must be a JSON object."})
        refuse_unstorable(body)
        return body


def refuse_crowded(text: str, most: int = MAX_JSON_VALUES) -> None:
    """Count JSON's values without making them: each follows a comma or an opening bracket."""

    def count(part: str) -> int:
        return sum(map(part.count, ",[{"))

    # The start is often enough to tell. A key and its value are two strings, so where there are
    # more strings than are taken out here, the count is over already.
    for part in (text[: 8 * most], text):
        if count(part) > most and count(_STRING.sub("", part, count=2 * most + 1)) > most:
            raise TooLarge(f"A JSON body here may have at most {most:,} values.")


def refuse_unstorable(value: Any, path: tuple[Any, ...] = ()) -> None:
    """Refuse what PostgreSQL can't hold, on either database, naming its place."""
    if len(path) > MAX_JSON_DEPTH:
        raise Invalid({str(path[0]): _TOO_DEEP})
    fault = ""
    if isinstance(value, str) and UNSTORABLE.search(value):
        fault = "Text can't hold a NUL character or half of a surrogate pair."
    elif isinstance(value, float) and not math.isfinite(value):
        fault = "The number is too large."
    elif isinstance(value, dict):
        for key, item in value.items():
            refuse_unstorable(key, path)
            refuse_unstorable(item, (*path, key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            refuse_unstorable(item, (*path, index))
    if fault:
        raise Invalid({".".join(map(str, path)) or WHOLE_INPUT: fault})
