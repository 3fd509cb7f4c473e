"""What the scripted provider can answer, and how each wire format spells it."""

import json
import uuid
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

# About a token.
PIECE = 4


@dataclass(frozen=True)
class Call:
    name: str
    arguments: dict[str, Any] | str = field(default_factory=dict)
    id: str = field(default_factory=lambda: f"call_{uuid.uuid4().hex[:12]}")

    @property
    def function(self) -> dict[str, str]:
        text = self.arguments if isinstance(self.arguments, str) else json.dumps(self.arguments)
        return {"name": self.name, "arguments": text}


@dataclass(frozen=True)
class Say:
    text: str = ""
    calls: Sequence[Call] = ()
    refusal: str = ""
    cut_off: bool = False
    signature: str = ""
    """Sent as Gemini's thought signature, or as an encrypted reasoning item."""
    delay: float = 0
    pace: Callable[[str], object] = str
    """In a stream, it is given the text so far before each piece. It may wait, or hang up."""


@dataclass(frozen=True)
class Http:
    """A raw answer. A text body goes out as an HTML page, an iterator as events, others as JSON."""

    status: int
    body: Any = field(default_factory=lambda: {"error": {"message": "Scripted failure."}})
    headers: dict[str, str] = field(default_factory=dict)
    delay: float = 0


def chat_body(say: Say) -> dict[str, Any]:
    signed = {"extra_content": {"google": {"thought_signature": say.signature}}}
    calls = [
        {"id": call.id, "type": "function", "function": call.function}
        | (signed if say.signature else {})
        for call in say.calls
    ]
    message = {"role": "assistant", "content": say.text or None, "refusal": say.refusal or None}
    ending = "length" if say.cut_off else "tool_calls" if calls else "stop"
    return {
        "object": "chat.completion",
        "choices": [{"message": {**message, "tool_calls": calls or None}, "finish_reason": ending}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 20},
    }


def responses_body(say: Say) -> dict[str, Any]:
    items: list[dict[str, Any]] = []
    if say.signature:
        items.append({"type": "reasoning", "summary": [], "encrypted_content": say.signature})
    if say.text or say.refusal:
        refusal = {"type": "refusal", "refusal": say.refusal}
        part = refusal if say.refusal else {"type": "output_text", "text": say.text}
        items.append({"type": "message", "role": "assistant", "content": [part]})
    items += [{"type": "function_call", "call_id": call.id, **call.function} for call in say.calls]
    return {
        "object": "response",
        "status": "incomplete" if say.cut_off else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if say.cut_off else None,
        "error": None,
        "output": items,
        "usage": {"input_tokens": 100, "output_tokens": 20},
    }


def _pieces(text: str, say: Say) -> Iterator[str]:
    for start in range(0, len(text), PIECE):
        say.pace(text[:start])
        yield text[start : start + PIECE]


def chat_chunks(say: Say) -> Iterator[dict[str, Any]]:
    def chunk(ending: str | None = None, **delta: Any) -> dict[str, Any]:
        return {"choices": [{"index": 0, "delta": delta, "finish_reason": ending}], "usage": None}

    whole = chat_body(say)
    choice = whole["choices"][0]
    yield chunk(role="assistant", content="", refusal=say.refusal or None)
    yield from (chunk(content=piece) for piece in _pieces(say.text, say))
    for index, call in enumerate(choice["message"]["tool_calls"] or []):
        opening = call | {"index": index, "function": call["function"] | {"arguments": ""}}
        yield chunk(tool_calls=[opening])
        for piece in _pieces(call["function"]["arguments"], say):
            yield chunk(tool_calls=[{"index": index, "function": {"arguments": piece}}])
    yield chunk(choice["finish_reason"])
    yield {"choices": [], "usage": whole["usage"]}


def responses_events(say: Say) -> Iterator[dict[str, Any]]:
    whole = responses_body(say)
    yield {"type": "response.created", "response": whole | {"status": "in_progress", "output": []}}
    for index, item in enumerate(whole["output"]):
        at: dict[str, Any] = {"output_index": index}
        empty: dict[str, Any] = {"message": {"content": []}, "function_call": {"arguments": ""}}
        yield at | {
            "type": "response.output_item.added",
            "item": item | empty.get(item["type"], {}),
        }
        kind = "output_text" if item["type"] == "message" else "function_call_arguments"
        for piece in _pieces(say.text if "content" in item else item.get("arguments", ""), say):
            yield at | {"type": f"response.{kind}.delta", "delta": piece}
        yield at | {"type": "response.output_item.done", "item": item}
    yield {"type": f"response.{whole['status']}", "response": whole}
