"""Ollama's own wire format. Only here can it be told to refuse a prompt rather than cut it."""

import json
from typing import Any

from holistic.llm import wire_chat
from holistic.llm.transcript import Reply, Request, ToolResult, TranscriptItem, User

PORT = 11434
FINGERPRINT = "fp_ollama"
_BESIDE_OPTIONS = {"think", "keep_alive"}


def write(request: Request, extra: dict[str, Any]) -> dict[str, Any]:
    """`extra` is spelt as for Chat Completions, and may hold Ollama's own options too."""
    names = {
        call.id: call.name
        for entry in request.transcript
        if isinstance(entry, Reply)
        for call in entry.tool_calls
    }
    options = dict(extra)
    options |= options.pop("options", {})
    body = {name: options.pop(name) for name in _BESIDE_OPTIONS & options.keys()}
    if "max_tokens" in options:
        options["num_predict"] = options.pop("max_tokens")
    if effort := options.pop("reasoning_effort", None):
        body["think"] = effort != "none" and effort
    if request.tools:
        body["tools"] = [{"type": "function", "function": tool} for tool in request.tools]
    if request.json_format:
        body["format"] = request.json_format.get("schema", "json")
    return body | {
        "messages": [_message(entry, names) for entry in request.transcript],
        "options": options,
        "stream": False,
        "truncate": False,
        # Otherwise a reply that fills the context pushes the start of the prompt out of it.
        "shift": False,
    }


def _message(entry: TranscriptItem, names: dict[str, str]) -> dict[str, Any]:
    message: dict[str, Any] = {"role": entry.role, "content": entry.text}
    match entry:
        case User(image=str(url)):
            message["images"] = [url.partition(",")[2]]
        case ToolResult():
            message |= {"tool_call_id": entry.call_id, "tool_name": names.get(entry.call_id, "")}
        case Reply(tool_calls=[_, *_]):
            message["thinking"] = entry.native[0].get("reasoning", "") if entry.native else ""
            message["tool_calls"] = [
                {
                    "id": call.id,
                    "function": {"name": call.name, "arguments": _object(call.arguments)},
                }
                for call in entry.tool_calls
            ]
    return message


def _object(arguments: str) -> dict[str, Any]:
    try:
        return dict(json.loads(arguments))
    except (ValueError, TypeError):
        return {}


def read(body: dict[str, Any]) -> Reply:
    """Read as Chat Completions, so that a stored round can go on in either format."""
    message = body["message"] | {"reasoning": body["message"].get("thinking")}
    # A reply that is not done was abandoned, as when the model repeats one token.
    ending = body.get("done_reason") if body.get("done", True) else "length"
    usage = {
        "prompt_tokens": body.get("prompt_eval_count"),
        "completion_tokens": body.get("eval_count"),
    }
    return wire_chat.read(
        {"choices": [{"message": message, "finish_reason": ending}], "usage": usage}
    )
