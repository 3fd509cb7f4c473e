"""What the scripted provider can answer, and how each wire format spells it."""

import json
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any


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


@dataclass(frozen=True)
class Http:
    """A raw answer. A text body goes out as an HTML page, and any other as JSON."""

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
