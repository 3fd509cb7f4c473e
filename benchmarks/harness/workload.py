"""One job of each kind, and a scripted model that can answer any of them."""

from collections.abc import Callable
from typing import Any

from benchmarks.harness.replies import Call, Say
from benchmarks.harness.scripted_model import Seen

Request = tuple[str, dict[str, Any]]
"""A job route, and the options of the POST to it."""

DAY = "2099-01-12"
MESSAGES = NIGHTS = 3


def any_reply(seen: Seen) -> Say | dict[str, Any]:
    if seen.tools:
        asked = "checklist" in str(seen.messages[-1].get("content"))
        if asked and seen.messages[-1]["role"] == "user":
            return Say(calls=[Call("task_action", {"action": "create", "task_text": "Buy tea"})])
        return Say("Done.")
    fields = seen.schema["properties"]
    if "text_response" in fields:
        return {"tool": "none", "text_response": "Go gently."}
    if "facts" in fields:
        return {"facts": []}
    if "evidence" in fields:
        values = {name: _first_value(shape) for name, shape in fields.items()}
        return values | {"relevant": True, "COACHING": "Positive", "evidence": [1]}
    return plan_reply(seen)


def _first_value(shape: dict[str, Any]) -> Any:
    shape = shape.get("anyOf", [shape])[0]
    return shape.get("enum", [False if "boolean" in shape.get("type", "") else None])[0]


def plan_reply(seen: Seen, **slots: Any) -> dict[str, Any]:
    """A good answer for every slot that is asked for, but for those given here."""

    def answer(key: str, shape: dict[str, Any]) -> Any:
        fields = shape.get("properties", {})
        if key in slots:
            return slots[key]
        if "activity" in fields:
            return {"activity": fields["activity"]["enum"][-1]}
        if "title" in fields:
            return {"title": f"Easy {key.replace('_', ' ')}", "description": "Go gently."}
        return {name: answer(name, each) for name, each in fields.items()} or "Keep a steady pace."

    return {key: answer(key, shape) for key, shape in seen.schema["properties"].items()}


def plan(user_id: str, **order: Any) -> Request:
    body = {"date": DAY, "force_new": True, **order}
    return f"/api/user/{user_id}/routine/generate", {"json": body}


def chat(user_id: str, message: str = "Put tea on my checklist.") -> Request:
    return f"/api/user/{user_id}/chat", {"json": {"message": message}}


def messages(user_id: str) -> Request:
    notes = [
        {
            "external_id": str(n),
            "role": "user",
            "text": "Slept well.",
            "sent_at": f"{DAY}T08:00:00Z",
        }
        for n in range(MESSAGES)
    ]
    return f"/api/user/{user_id}/messages", {"json": {"messages": notes}}


def sleep(user_id: str) -> Request:
    rows = "".join(f"2026-01-1{n} 00:30,2026-01-1{n} 07:30\n" for n in range(NIGHTS))
    file = ("sleep.csv", f"start,end\n{rows}".encode())
    return f"/api/user/{user_id}/sleep/import", {"files": {"file": file}}


MEMBER_JOBS: tuple[Callable[[str], Request], ...] = (plan, chat, messages, sleep)
