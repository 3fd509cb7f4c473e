"""Asking a model: a pydantic type goes in; a validated value or a typed failure comes out."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from django.conf import settings

from holistic.errors import NotConfigured
from holistic.llm.failures import BadReply, ProviderError
from holistic.llm.formats import JsonFormat, in_best_format
from holistic.llm.reply_parsing import Check, Value, read_value
from holistic.llm.retries import logged, with_retries
from holistic.llm.schemas import plain_schema, prompt_schema
from holistic.llm.thinking import begins_unmarked
from holistic.llm.transcript import Reply, Request, System, ToolDeclaration, TranscriptItem, User
from holistic.llm.work import SETTINGS, Work, model_for, temperature_for, work_of

Result = TypeVar("Result")
OnCall = Callable[[], None]

# A word in a server's refusal, and the change to the request that satisfies that server.
_REMEDIES: dict[str, dict[str, Any]] = {
    "temperature": {"temperature": None},
    "reasoning_content": {"fills_in_reasoning": True},
    "stream_options|include_usage": {"asks_stream_usage": False},
    r"\bstream(ing)?\b": {"may_stream": False},
}
remedies_needed: dict[tuple[str, str], dict[str, Any]] = {}


@dataclass(frozen=True)
class Answer(Generic[Value]):
    value: Value
    text: str
    """The reply as the model wrote it."""


def configured(work: Work | None = None) -> bool:
    """Whether this work has a model. With none named, whether the default model is set."""
    return bool(model_for(work) if work else settings.HOLISTIC_LLM_MODEL)


def require_model(work: Work | None = None) -> str:
    """The name of the model that does this work."""
    if model := model_for(work) if work else settings.HOLISTIC_LLM_MODEL:
        return model
    names = f"HOLISTIC_LLM_MODEL or {SETTINGS[work]}" if work else "HOLISTIC_LLM_MODEL"
    raise NotConfigured(f"No model is set. Set {names}.", code="model_not_configured")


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
    model, shape = require_model(work_of(purpose)), _compact(prompt_schema(kind))
    told = f"Reply with one JSON object that fits this schema, with every field:\n{shape}"

    def read(reply: Reply) -> Answer[Value]:
        return Answer(read_value(kind, reply.text, check), reply.text)

    def call(json_format: JsonFormat, is_loose: bool) -> Answer[Value]:
        shown = show_schema or is_loose
        opening = System(text=f"{system}\n\n{told}" if shown else system)
        request = Request([opening, *examples, User(text=user), *repair], json_format=json_format)
        return _call(request, purpose, read, on_call)

    repair: list[TranscriptItem] = []
    while True:
        try:
            return in_best_format(model, kind.__name__, plain_schema(kind), call, strict=True)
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

    def call(json_format: JsonFormat, is_loose: bool) -> Reply:
        *earlier, last = transcript
        if is_loose:
            told = f"Reply with one JSON object that fits this schema:\n{_compact(schema)}"
            last = last.model_copy(update={"text": f"{last.text}\n\n{told}"})
        request = Request([*earlier, last], json_format=json_format)
        return _call(request, purpose, lambda reply: reply, None)

    return in_best_format(require_model(work_of(purpose)), name, schema, call, strict=False)


def _compact(schema: dict[str, Any]) -> str:
    return json.dumps(schema, ensure_ascii=False, separators=(",", ":"))


def _repair_request(bad: BadReply) -> list[TranscriptItem]:
    faults = "\n".join(f"- {fault}" for fault in bad.faults)
    advice = (
        f"Your reply could not be used:\n{faults}\nSend the whole JSON object again, corrected."
    )
    # A cut-off reply is not shown again: it may have filled the context.
    return [Reply(text=bad.text or "(no usable reply)"), User(text=advice)]


def _call(
    request: Request, purpose: str, read: Callable[[Reply], Result], on_call: OnCall | None
) -> Result:
    model = require_model(work_of(purpose))
    from holistic.llm.sending import send

    needed = remedies_needed.setdefault((settings.OPENAI_BASE_URL, model), {})
    request = replace(request, model=model, temperature=temperature_for(purpose, model))
    request = replace(request, **needed)

    def attempt() -> Result:
        if on_call:
            on_call()
        with logged(purpose, model) as call:
            reply = send(request)
            call.input_tokens, call.output_tokens = reply.input_tokens, reply.output_tokens
            # A schema may suppress reasoning, so its absence there shows nothing.
            if (is_unmarked := begins_unmarked(reply.text)) or not request.json_format:
                call.began_unmarked = is_unmarked
            return read(_whole(reply))

    while True:
        try:
            return with_retries(attempt)
        except ProviderError as error:
            for word, remedy in _REMEDIES.items():
                if error.code == "model_rejected_request" and re.search(word, error.detail, re.I):
                    needed.update(remedy)
            refused, request = request, replace(request, **needed)
            if request == refused:
                raise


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
