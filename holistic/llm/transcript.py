"""A conversation with a model, in terms that fit both wire formats. It can be stored as JSON."""

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, TypedDict

from pydantic import BaseModel, Field


class System(BaseModel):
    role: Literal["system"] = "system"
    text: str


class User(BaseModel):
    role: Literal["user"] = "user"
    text: str
    image: str | None = None
    """A `data:` URL."""


class ToolCall(BaseModel):
    id: str
    name: str
    arguments: str
    """JSON as the model wrote it, which may be malformed."""


class Reply(BaseModel):
    role: Literal["assistant"] = "assistant"
    text: str = ""
    tool_calls: list[ToolCall] = []
    refusal: str = ""
    cut_off: bool = False
    malformed_call: bool = False
    """The model tried to call a tool, and the provider could not read the call."""
    input_tokens: int = 0
    output_tokens: int = 0
    native: list[dict[str, Any]] = []
    """The provider's own items. Reasoning and thought signatures must go back to it unchanged."""


class ToolResult(BaseModel):
    role: Literal["tool"] = "tool"
    call_id: str
    text: str


TranscriptItem = Annotated[System | User | Reply | ToolResult, Field(discriminator="role")]


def alternating(items: Iterable[TranscriptItem]) -> list[TranscriptItem]:
    """Neighbours from one side become one message, since some chat templates refuse them."""
    joined: list[TranscriptItem] = []
    for item in items:
        match joined[-1:], item:
            case [User() as last], User():
                joined[-1] = User(
                    text=f"{last.text}\n\n{item.text}", image=item.image or last.image
                )
            case [Reply(tool_calls=[]) as last], Reply(tool_calls=[]):
                joined[-1] = Reply(text=f"{last.text}\n\n{item.text}")
            case _:
                joined.append(item)
    return joined


class ToolDeclaration(TypedDict):
    name: str
    description: str
    parameters: dict[str, Any]


@dataclass(frozen=True)
class Request:
    """One round. It has tools or a JSON format, never both: several providers refuse the pair."""

    transcript: list[TranscriptItem]
    tools: list[ToolDeclaration] = field(default_factory=list)
    json_format: dict[str, Any] | None = None
    """`{"type": "json_object"}`, or `{"type": "json_schema", "name", "strict", "schema"}`."""
    model: str = ""
    temperature: float | None = None
    fills_in_reasoning: bool = False
    """Whether every reply in the transcript must have a `reasoning_content`, even an empty one."""
    may_stream: bool = True
    asks_stream_usage: bool = True


Listener = Callable[[Request, Reply], None]
listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
"""While one is set, replies are streamed. It hears an empty reply, and then the reply so far."""
