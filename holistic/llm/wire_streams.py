"""Putting a streamed reply together, in the shape that its wire format gives a whole one.

Each function yields the body so far. It ends with the whole body, or raises `Unfinished`.
"""

from collections.abc import Iterable, Iterator
from typing import Any

Body = dict[str, Any]

# It stands for the line `[DONE]`, which is the only ending that some servers give.
DONE: Body = {"type": "done"}
# These come in pieces. A server may repeat any other string, such as an id, in each chunk.
_JOINED = {"content", "refusal", "arguments", "reasoning", "reasoning_content", "thinking"}
_LAST_EVENTS = {"response.completed", "response.incomplete", "response.failed"}


class Unfinished(Exception):
    """The stream closed before the reply ended."""


def chat(chunks: Iterable[Body]) -> Iterator[Body]:
    message: Body = {"tool_calls": []}
    choice: Body = {"message": message}
    body: Body = {"choices": [choice]}
    for chunk in chunks:
        if chunk is DONE and (message.get("content") or message["tool_calls"]):
            return
        body |= {name: chunk[name] for name in ("usage", "system_fingerprint") if chunk.get(name)}
        # The chunk with the usage has no choices.
        for part in chunk.get("choices") or []:
            delta = dict(part.get("delta") or {})
            for call in delta.pop("tool_calls", None) or []:
                _merge(_call_for(call, message["tool_calls"]), call)
            if isinstance(parts := delta.get("content"), list):
                delta["content"] = "".join(each["text"] for each in parts if each["type"] == "text")
            _merge(message, delta)
            choice["finish_reason"] = part.get("finish_reason") or choice.get("finish_reason")
        yield body
    if not choice.get("finish_reason"):
        raise Unfinished


def _call_for(piece: Body, calls: list[Body]) -> Body:
    """Gemini gives no index, and some servers give 0 to every call. A new id is a new call."""
    is_named = bool((piece.get("function") or {}).get("name"))
    for call in reversed(calls):
        is_other = is_named and call["function"]["name"] and piece.get("id") != call.get("id")
        if piece.get("index") in (None, call.get("index")) and not is_other:
            return call
    calls.append({"function": {"name": ""}})
    return calls[-1]


def _merge(whole: Body, piece: Body) -> None:
    for name, value in piece.items():
        so_far = whole.get(name)
        if isinstance(value, dict) and isinstance(so_far, dict):
            _merge(so_far, value)
        elif so_far and value and (name in _JOINED or isinstance(value, list)):
            whole[name] = so_far + value
        elif value or value == 0:
            whole[name] = value


def responses(events: Iterable[Body]) -> Iterator[Body]:
    items: dict[int, Body] = {}
    for event in events:
        at: Any = event.get("output_index")
        match event["type"]:
            case "response.output_item.added" | "response.output_item.done":
                items[at] = {"content": [], "arguments": ""} | event["item"]
            case "response.output_text.delta" if at in items:
                items[at]["content"].append({"type": "output_text", "text": event["delta"]})
            case "response.function_call_arguments.delta" if at in items:
                items[at]["arguments"] += event["delta"]
            case "error":
                yield {"error": event}
            case last if last in _LAST_EVENTS:
                done = event["response"].get("output") or list(items.values())
                yield event["response"] | {"output": done}
                return
        # Commentary is what a model says on the way to a call.
        yield {"output": [item for item in items.values() if item.get("phase") != "commentary"]}
    raise Unfinished


def ollama(lines: Iterable[Body]) -> Iterator[Body]:
    """Its calls come whole. A last line that is not `done` is read as a cut-off reply."""
    message: Body = {}
    for line in lines:
        _merge(message, line.get("message") or {})
        yield line | {"message": message}
