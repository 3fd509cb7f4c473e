"""A job as server-sent events."""

import json
from dataclasses import dataclass
from uuid import UUID

from rest_framework.utils.encoders import JSONEncoder

from holistic.jobs.streams import Shown

CONTENT_TYPE = "text/event-stream"
# Proxies close a silent connection, commonly after a minute.
KEEP_ALIVE, KEEP_ALIVE_SECONDS = b": waiting\n\n", 15
MAX_STREAM_SECONDS = 600


def event(name: str, data: object) -> bytes:
    """JSON escapes every line break, so no text can pass for an event."""
    return f"event: {name}\ndata: {json.dumps(data, cls=JSONEncoder)}\n\n".encode()


@dataclass
class EventStream:
    """How much of a job one caller has been sent."""

    job_id: UUID
    characters: int = 0
    tools: int = 0

    def catch_up(self, shown: Shown) -> bytes:
        text, tools = shown.text[self.characters :], shown.tools[self.tools :]
        self.characters += len(text)
        self.tools += len(tools)
        used = b"".join(event("tool", tool) for tool in tools)
        return used + (event("delta", {"text": text}) if text else b"")
