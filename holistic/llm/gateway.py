"""Asking a model: a pydantic type goes in; a validated value or a typed failure comes out."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from django.conf import settings

from holistic.errors import NotConfigured
from holistic.llm.failures import BadReply, ProviderError
from holistic.llm.reply_parsing import Check, Value, read_value
from holistic.llm.retries import logged, with_retries
from holistic.llm.schemas import plain_schema, prompt_schema
from holistic.llm.transcript import Reply, Request, System, ToolDeclaration, TranscriptItem, User

Result = TypeVar("Result")
OnCall = Callable[[], None]


_JSON_MODE = {"type": "json_object"}
_ABOUT_SCHEMAS = re.compile(r"schema|(response|text).format|grammar|structured", re.IGNORECASE)
_schemas_refused: set[tuple[str, str, str]] = set()


@dataclass(frozen=True)
class Answer(Generic[Value]):
    value: Value
    text: str
    """The reply as the model wrote it."""


def configured() -> bool:
    return bool(settings.HOLISTIC_LLM_MODEL)


def require_model() -> None:
    if not configured():
        raise NotConfigured("No model is set. Set HOLISTIC_LLM_MODEL.", code="model_not_configured")


def ask(kind: type[Value], **question: Any) -> Value:
    """The value alone, for callers of `answer` who have no use for the raw reply."""
    return answer(kind, **question).value


def answer(
    kind: type[Value],
    *,
    purpose: str,
    system: str,
    user: str,
    examples: Sequence[TranscriptItem] = (),
    check: Check[Value] | None = None,
    repairs: int = 2,
    show_schema: bool = True,
    on_call: OnCall | None = None,
) -> Answer[Value]:
    """Ask for a value of this type. A faulty reply goes back with its faults, `repairs` times.

    `check` names faults that the type can't. `on_call` runs before each request, and may raise
    to stop it. Turn `show_schema` off only for a prompt that describes the reply itself.
    """
    shape = json.dumps(prompt_schema(kind), ensure_ascii=False, separators=(",", ":"))
    told = f"Reply with one JSON object that fits this schema, with every field:\n{shape}"

    def read(reply: Reply) -> Answer[Value]:
        return Answer(read_value(kind, reply.text, check), reply.text)

    def call(json_format: dict[str, Any]) -> Answer[Value]:
        shown = show_schema or json_format is _JSON_MODE
        opening = System(text=f"{system}\n\n{told}" if shown else system)
        request = Request([opening, *examples, User(text=user), *repair], json_format=json_format)
        return _call(request, purpose, read, on_call)

    repair: list[TranscriptItem] = []
    while True:
        try:
            return _in_best_format(kind.__name__, plain_schema(kind), call, strict=True)
        except BadReply as bad:
            if repairs <= 0:
                raise
            repairs -= 1
            repair = _repair_request(bad)


def converse(
    transcript: Sequence[TranscriptItem], *, purpose: str, tools: Sequence[ToolDeclaration] = ()
) -> Reply:
    """One round of a conversation. To go on, append the reply and each tool's result."""
    return _call(Request(list(transcript), tools=list(tools)), purpose, lambda reply: reply, None)


def converse_in_json(
    transcript: Sequence[TranscriptItem], *, purpose: str, name: str, schema: dict[str, Any]
) -> Reply:
    """One round under a schema that may have optional fields. The caller reads the reply."""

    def call(json_format: dict[str, Any]) -> Reply:
        request = Request(list(transcript), json_format=json_format)
        return _call(request, purpose, lambda reply: reply, None)

    return _in_best_format(name, schema, call, strict=False)


def _repair_request(bad: BadReply) -> list[TranscriptItem]:
    faults = "\n".join(f"- {fault}" for fault in bad.faults)
    advice = (
        f"Your reply could not be used:\n{faults}\nSend the whole JSON object again, corrected."
    )
    # A cut-off reply is not shown again: it may have filled the context.
    return [Reply(text=bad.text or "(no usable reply)"), User(text=advice)]


def _in_best_format(
    name: str, schema: dict[str, Any], call: Callable[[dict[str, Any]], Result], *, strict: bool
) -> Result:
    """Try `json_schema`, then JSON mode, remembering a server that refuses the first."""
    name = re.sub(r"[^A-Za-z0-9_-]", "_", name)[:64]
    server = (settings.OPENAI_BASE_URL, settings.HOLISTIC_LLM_MODEL, name)
    if server not in _schemas_refused:
        try:
            return call({"type": "json_schema", "name": name, "strict": strict, "schema": schema})
        except ProviderError as error:
            rejected = error.code == "model_rejected_request"
            named = _ABOUT_SCHEMAS.search(error.detail)
            if not (rejected or named):
                raise
            if rejected and named:
                _schemas_refused.add(server)
    return call(_JSON_MODE)


def _call(
    request: Request, purpose: str, read: Callable[[Reply], Result], on_call: OnCall | None
) -> Result:
    require_model()
    from holistic.llm.client import send

    def attempt() -> Result:
        if on_call:
            on_call()
        with logged(purpose, settings.HOLISTIC_LLM_MODEL) as call:
            reply = send(request)
            call.input_tokens, call.output_tokens = reply.input_tokens, reply.output_tokens
            return read(_whole(reply))

    return with_retries(attempt)


def _whole(reply: Reply) -> Reply:
    if reply.refusal:
        raise BadReply([f"The model refused: {reply.refusal[:400]}"], code="model_refused")
    if reply.cut_off:
        fault = "It was cut off at the length limit, so it must be shorter."
        raise BadReply([fault], code="model_cut_off")
    if reply.malformed_call:
        raise BadReply(["It was a malformed tool call."], code="model_invalid_reply")
    if not reply.text.strip() and not reply.tool_calls:
        raise BadReply(["It was empty."], code="model_empty_reply")
    return reply
