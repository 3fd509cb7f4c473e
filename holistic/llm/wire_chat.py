"""The Chat Completions wire format."""

import json
import uuid
from typing import Any

from holistic.llm.transcript import (
    Reply,
    Request,
    System,
    ToolCall,
    ToolResult,
    TranscriptItem,
    User,
)

PATH = "/chat/completions"
# Where servers put a message's reasoning. Each wants its own back with the tool calls.
_REASONING = (
    "reasoning_content",
    "reasoning",
    "reasoning_details",
    "thinking_blocks",
    "extra_content",
)


def write(request: Request) -> dict[str, Any]:
    messages = [_message(entry) for entry in request.transcript]
    if request.fills_in_reasoning:
        blank = {"reasoning_content": ""}
        messages = [blank | each if each["role"] == "assistant" else each for each in messages]
    body: dict[str, Any] = {"messages": messages}
    if request.tools:
        body["tools"] = [{"type": "function", "function": tool} for tool in request.tools]
    if request.json_format:
        details = dict(request.json_format)
        kind = details.pop("type")
        body["response_format"] = {"type": kind, kind: details} if details else {"type": kind}
    return body


def _message(entry: TranscriptItem) -> dict[str, Any]:
    match entry:
        case User(image=str(url)):
            picture = {"type": "image_url", "image_url": {"url": url}}
            return {"role": "user", "content": [{"type": "text", "text": entry.text}, picture]}
        case System() | User():
            return {"role": entry.role, "content": entry.text}
        case ToolResult():
            return {"role": "tool", "tool_call_id": entry.call_id, "content": entry.text}
        case Reply():
            return entry.native[0] if entry.native else {"role": "assistant", "content": entry.text}


def read(body: dict[str, Any]) -> Reply:
    choice, usage = body["choices"][0], body.get("usage") or {}
    # Gemini leaves the message out when its filter blocks the reply.
    message, ending = choice.get("message") or {}, choice.get("finish_reason") or ""
    calls = [_whole_call(call) for call in message.get("tool_calls") or []]
    blocked = "The provider's filter blocked it." if ending.startswith("content_filter") else ""
    echo = {"role": "assistant", "content": message.get("content"), "tool_calls": calls}
    echo |= {name: message[name] for name in _REASONING if message.get(name) is not None}
    read_in, total = usage.get("prompt_tokens") or 0, usage.get("total_tokens") or 0
    return Reply(
        text=_text(message.get("content") or ""),
        tool_calls=[ToolCall(id=call["id"], **call["function"]) for call in calls],
        refusal=message.get("refusal") or blocked,
        cut_off=ending == "length",
        malformed_call="MALFORMED_FUNCTION_CALL" in ending.upper() and not calls,
        input_tokens=read_in,
        # Gemini bills its thinking as output, and counts it only in the total.
        output_tokens=max(usage.get("completion_tokens") or 0, total - read_in),
        native=[echo] if calls else [],
    )


def _text(content: str | list[dict[str, Any]]) -> str:
    """Mistral's reasoning models send a list of parts, with their thinking among them."""
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content if part["type"] == "text")


def _whole_call(call: dict[str, Any]) -> dict[str, Any]:
    """Keep `extra_content` for Gemini, and supply the id and JSON text that some servers omit."""
    arguments = call["function"].get("arguments") or "{}"
    return {
        **{key: value for key, value in call.items() if key != "index"},
        "id": call.get("id") or f"call_{uuid.uuid4().hex}",
        "type": "function",
        "function": {
            "name": call["function"]["name"],
            "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments),
        },
    }
