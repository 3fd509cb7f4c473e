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
    if "facts" in fields:
        return {"facts": []}
    if "evidence" in fields:
        return {"relevant": True, "COACHING": "Positive", "evidence": [1]}
    return {block: _block(block) for block in fields}


def _block(name: str) -> dict[str, Any]:
    task = {"description": "Go gently.", "task_type": "wellness", "priority": "low", "minutes": 25}
    return {
        "purpose": "Keep a steady pace.",
        "why_it_matters": "It protects the rest of the day.",
        "tasks": [{"title": f"{name} {number}", **task} for number in range(4)],
    }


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
