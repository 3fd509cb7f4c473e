"""Telling, from a reply that is still being written, which sentences are meant for a person."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pydantic_core import from_json

from holistic.llm.models import ModelCall
from holistic.llm.moves import CHOICE, NONE, Offer
from holistic.llm.thinking import without_thinking
from holistic.llm.tool_loop import uses_schema
from holistic.llm.transcript import Reply, Request
from holistic.text.sanitize import storable
from holistic.text.sentences import sentence_ends

CALLS_REMEMBERED = 50
# Every tag of reasoning and every way of writing a call has one of these before its content.
_MARKUP = re.compile(r"[<{\[`◁]|\w\(")
_JSON_OPENS = re.compile(r"\s*(?:```\w*\s*)?(?=\{)")
_ASIDE = re.compile(r"\b(the user|the member|json)\b", re.IGNORECASE)
# How reasoning goes in English, and any letter that shows another language.
_MUSING = re.compile(
    r"\A\W*(ok(ay)?|alright|hm+|so|right|well|wait|think\w*|first(?=,))\b|[^\W\x00-\x7f]"
    r"|\b(user|they|he|she|let me|let.s|(I|we) (should|need|must))\b",
    re.IGNORECASE,
)

Beginnings = Callable[[], set[bool | None]]


def finished_sentences(request: Request, reply: Reply, offer: Offer, earlier: Beginnings) -> str:
    """The start of the answer's text. Whatever could yet prove to be something else is left out."""
    text = without_thinking(_text_so_far(request, reply, offer, earlier))
    text = storable(_MARKUP.split(text, maxsplit=1)[0])
    answer = offer.answer_in({offer.text_field: text[: max(sentence_ends(text), default=0)]})
    return answer[offer.text_field] if answer else ""


def _text_so_far(request: Request, reply: Reply, offer: Offer, earlier: Beginnings) -> str:
    if reply.tool_calls:
        # An answer beside another call was written before that call's result.
        is_answer = [call.name for call in reply.tool_calls] == [offer.final_tool["name"]]
        return _text_in(reply.tool_calls[0].arguments, offer) if is_answer else ""
    asked = (request.json_format or {}).get("schema", {}).get("properties")
    if asked is not None and offer.text_field not in asked:
        return ""
    # With the schema only in the prompt, nothing here tells a reply from a tool's arguments.
    is_loose = asked is None and bool(uses_schema() or request.json_format)
    text = without_thinking(reply.text)
    if opening := _JSON_OPENS.match(text):
        text = text[opening.end() :]
        must_choose = is_loose or CHOICE in (asked or ())
        return "" if must_choose and _fields(text).get(CHOICE) != NONE else _text_in(text, offer)
    if is_loose or _ASIDE.search(text) or not text.strip():
        return ""
    has_reasoned = text.strip() != reply.text.strip()
    return text if has_reasoned or not _may_be_reasoning(text, earlier()) else ""


def _may_be_reasoning(text: str, earlier: set[bool | None]) -> bool:
    """Some servers put the opening tag in the prompt, so only a later tag gives reasoning away."""
    return any(earlier) if earlier else bool(_MUSING.search(text))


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


def beginnings_of(model: str) -> set[bool | None]:
    """Whether each of its latest replies began with reasoning that had no opening tag."""
    calls = ModelCall.objects.filter(model=model, began_unmarked__isnull=False)
    return set(calls.order_by("-pk").values_list("began_unmarked", flat=True)[:CALLS_REMEMBERED])
