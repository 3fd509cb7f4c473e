"""Reading JSON bodies, within limits."""

import math
from collections.abc import Mapping
from typing import IO, Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from rest_framework.parsers import JSONParser

from holistic.errors import WHOLE_INPUT, Invalid
from holistic.text import UNSTORABLE

MAX_JSON_DEPTH = 64
_TOO_DEEP = f"JSON may be nested at most {MAX_JSON_DEPTH} levels deep."


class BoundedJSONParser(JSONParser):
    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        length = (parser_context or {})["request"].META.get("CONTENT_LENGTH")
        if int(length or 0) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            raise RequestDataTooBig
        try:
            body = super().parse(stream, media_type, parser_context)
        except RecursionError:
            raise Invalid({WHOLE_INPUT: _TOO_DEEP}) from None
        if not isinstance(body, dict):
            raise Invalid({WHOLE_INPUT: "The body must be a JSON object."})
        refuse_unstorable(body)
        return body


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
