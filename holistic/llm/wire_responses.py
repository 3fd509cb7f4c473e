"""The Responses wire format."""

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

PATH = "/responses"


def write(request: Request) -> dict[str, Any]:
    items = [item for entry in request.transcript for item in _items(entry)]
    # The provider keeps responses unless told not to, and these hold health notes.
    body: dict[str, Any] = {"input": items, "store": False}
    if request.tools:
        # Strict is the default here, and would forbid optional arguments.
        body["tools"] = [{"type": "function", "strict": False, **tool} for tool in request.tools]
    if request.json_format:
        body["text"] = {"format": request.json_format}
    return body


def _items(entry: TranscriptItem) -> list[dict[str, Any]]:
    match entry:
        case User(image=str(url)):
            words = {"type": "input_text", "text": entry.text}
            picture = {"type": "input_image", "image_url": url, "detail": "auto"}
            return [{"role": "user", "content": [words, picture]}]
        case System() | User():
            return [{"role": entry.role, "content": entry.text}]
        case ToolResult():
            return [
                {"type": "function_call_output", "call_id": entry.call_id, "output": entry.text}
            ]
        case Reply():
            return entry.native or [{"role": "assistant", "content": entry.text}]


def read(body: dict[str, Any]) -> Reply:
    items, usage = body["output"], body.get("usage") or {}
    messages = [item for item in items if item["type"] == "message"]
    answers = [item for item in messages if item.get("phase") != "commentary"] or messages
    parts = [part for item in answers for part in item["content"]]
    calls = [
        ToolCall(id=item["call_id"], name=item["name"], arguments=item["arguments"] or "{}")
        for item in items
        if item["type"] == "function_call"
    ]
    reason = (body.get("incomplete_details") or {}).get("reason")
    blocked = "The provider's filter blocked it." if reason == "content_filter" else ""
    return Reply(
        text="".join(part["text"] for part in parts if part["type"] == "output_text"),
        tool_calls=calls,
        refusal="".join(part["refusal"] for part in parts if part["type"] == "refusal") or blocked,
        cut_off=body.get("status") == "incomplete",
        input_tokens=usage.get("input_tokens") or 0,
        output_tokens=usage.get("output_tokens") or 0,
        native=items if calls else [],
    )
