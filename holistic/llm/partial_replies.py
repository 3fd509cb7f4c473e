"""Telling, from a reply that is still being written, which sentences are meant for a person."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pydantic_core import from_json

from holistic.llm.models import ModelCall
from holistic.llm.moves import CHOICE, NONE, Offer
from holistic.llm.thinking import without_thinking
from holistic.llm.transcript import Reply, Request
from holistic.text.sanitize import storable
from holistic.text.sentences import sentence_ends

CALLS_REMEMBERED = 50
# Every tag of reasoning and every way of writing a call has one of these before its content.
_MARKUP = re.compile(r"[<{\[`◁]|\w\(")
_JSON_OPENS = re.compile(r"\s*(?:```\w*\s*)?(?=\{)")


def finished_sentences(
    request: Request, reply: Reply, offer: Offer, *, takes_prose: Callable[[], bool]
) -> str:
    """The start of the answer's text. Whatever could yet prove to be something else is left out."""
    text = without_thinking(_text_so_far(request, reply, offer, takes_prose))
    text = storable(_MARKUP.split(text, maxsplit=1)[0])
    answer = offer.answer_in({offer.text_field: text[: max(sentence_ends(text), default=0)]})
    return answer[offer.text_field] if answer else ""


def _text_so_far(
    request: Request, reply: Reply, offer: Offer, takes_prose: Callable[[], bool]
) -> str:
    if reply.tool_calls:
        # An answer beside another call was written before that call's result.
        is_answer = [call.name for call in reply.tool_calls] == [offer.final_tool["name"]]
        return _text_in(reply.tool_calls[0].arguments, offer) if is_answer else ""
    text = without_thinking(reply.text)
    if opening := _JSON_OPENS.match(text):
        text = text[opening.end() :]
        schema = (request.json_format or {}).get("schema", {}).get("properties", [CHOICE])
        is_answer = _fields(text).get(CHOICE) == NONE or CHOICE not in schema
        return _text_in(text, offer) if is_answer else ""
    return text if request.json_format is None and takes_prose() else ""


def _text_in(json_so_far: str, offer: Offer) -> str:
    """Once the string is closed, its last sentence is finished too."""
    if isinstance(closed := _fields(json_so_far).get(offer.text_field), str):
        return f"{closed}\n"
    text = _fields(json_so_far, with_open_string=True).get(offer.text_field)
    return text if isinstance(text, str) else ""


def _fields(json_so_far: str, *, with_open_string: bool = False) -> dict[str, Any]:
    with suppress(ValueError):
        found = from_json(
            json_so_far, allow_partial="trailing-strings" if with_open_string else True
        )
        return found if isinstance(found, dict) else {}
    return {}


def marks_its_reasoning(model: str) -> bool:
    """Whether the model is known not to begin with reasoning that only a later tag gives away."""
    calls = ModelCall.objects.filter(model=model, began_unmarked__isnull=False)
    seen = calls.order_by("-pk").values_list("began_unmarked", flat=True)[:CALLS_REMEMBERED]
    return set(seen) == {False}
