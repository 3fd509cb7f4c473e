"""A tool's result, as the model reads it."""

import json
from typing import Any

from holistic.llm import transcript
from holistic.llm.tools import ToolResult
from holistic.llm.transcript import ToolCall, TranscriptItem, User

MAX_RESULT_CHARACTERS = 12_000


def result_step(call: ToolCall, outcome: ToolResult, *, reads: bool) -> TranscriptItem:
    """The result of a call that the provider knows nothing of goes back as a user's message."""
    if call.id:
        text = outcome.model_dump_json()[:MAX_RESULT_CHARACTERS]
        return transcript.ToolResult(call_id=call.id, text=text)
    data = outcome.data if reads or not outcome.ok or "advice" in outcome.data else None
    # An id costs some thirty tokens, and the refusal of an unclear name still gives the ids.
    data = _brief(data) if outcome.ok else data
    details = json.dumps(data, ensure_ascii=False, separators=(",", ":")) if data else ""
    text = f"[{'Result of' if outcome.ok else 'Failed:'} {call.name}] {outcome.message} {details}"
    return User(text=text.strip()[:MAX_RESULT_CHARACTERS])


def _brief(value: Any) -> Any:
    if isinstance(value, dict):
        return {k: _brief(v) for k, v in value.items() if k != "id" and v not in (None, "", [])}
    return list(map(_brief, value)) if isinstance(value, list) else value
