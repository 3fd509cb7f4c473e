"""What a model is offered in a turn, and what its reply amounts to: calls, an answer or neither."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, get_args

from pydantic_core import from_json

from holistic.llm.actions import Action, Place, Verb
from holistic.llm.thinking import without_thinking
from holistic.llm.tools import Tool
from holistic.llm.transcript import Reply, ToolCall, ToolDeclaration, TranscriptItem
from holistic.llm.written_calls import split_calls, without_names
from holistic.text.find_json import only_json_object
from holistic.text.sanitize import loads_storable

MAX_ARGUMENT_CHARACTERS = 200_000
# Not "action": models then try to name a video action, or an action of a tool.
CHOICE, NONE = "tool", "none"
_IS_JSON = re.compile(r'(?:```\w*\s*)?\{\s*(?:"|\}|\Z)')


@dataclass(frozen=True)
class Extra:
    """Fields of the answer that a model under a schema asks for by name, as it does a tool."""

    summary: str
    fields: Sequence[str]


@dataclass(frozen=True)
class Offer:
    tools: Sequence[Tool]
    final_tool: ToolDeclaration
    """Its arguments are the fields of the answer."""
    text_field: str
    """The one that holds the answer's text."""
    extras: Mapping[str, Extra]
    beside_text: Sequence[str]
    """The fields that any answer under a schema may have."""

    def answer_in(self, fields: Any) -> dict[str, Any] | None:
        """`fields`, if they have text for a person once the model's workings are taken out."""
        text = fields.get(self.text_field) if isinstance(fields, dict) else None
        if not isinstance(text, str):
            return None
        text = without_names(split_calls(without_thinking(text), self.names).text, self.names)
        # A small model that is told to choose none may give that word as its reply too.
        return None if text.casefold() in ("", NONE) else fields | {self.text_field: text}

    def is_meant_by(self, fields: dict[str, Any]) -> bool:
        """Whether this is an answer or a choice, and not JSON that a reply only speaks of."""
        actions = [NONE, *self.names, *self.choices]
        return self.text_field in fields or fields.get(CHOICE) in actions

    @property
    def names(self) -> set[str]:
        return {self.final_tool["name"], *self.actions}

    @property
    def menu(self) -> dict[str, str]:
        """Each choice under a schema, with its line in the prompt. The member's own come first."""
        tools = sorted(self.tools, key=lambda tool: get_args(Place).index(tool.place))
        lines = {action.name: action.summary for tool in tools for action in tool.actions}
        return lines | {name: extra.summary for name, extra in self.extras.items()}

    @property
    def choices(self) -> list[str]:
        return [*self.actions, *self.extras]

    @cached_property
    def actions(self) -> dict[str, tuple[Tool, Action]]:
        """A tool of several actions can also be chosen whole, as results call it by that name."""
        whole = {tool.name: (tool, Action(tool.name, "", "other")) for tool in self.tools}
        return whole | {each.name: (tool, each) for tool in self.tools for each in tool.actions}

    def actions_to(self, verb: Verb) -> dict[Place, str]:
        return {t.place: name for name, (t, each) in self.actions.items() if each.verb == verb}


@dataclass
class Move:
    steps: list[TranscriptItem] = field(default_factory=list)
    """What was said on the way, to be added to the transcript."""
    calls: list[ToolCall] = field(default_factory=list)
    answer: dict[str, Any] | None = None
    fields: dict[str, Any] = field(default_factory=dict)
    """The JSON object that the model wrote, even if it is no answer."""
    is_broken: bool = False
    """The model meant to call a tool, and the call could not be read."""


def read_move(reply: Reply, offer: Offer) -> Move:
    """Models write calls and fields out as text, whichever way they were asked."""
    if reply.tool_calls:
        return Move([reply], calls=reply.tool_calls)
    text = without_thinking(reply.text).strip()
    steps: list[TranscriptItem] = [Reply(text=text)]
    found = parsed(only_json_object(text))
    fields = found if isinstance(found, dict) and offer.is_meant_by(found) else {}
    said = fields.get(offer.text_field, "" if fields.keys() == {CHOICE} else None)
    written = split_calls(said if isinstance(said, str) else text, offer.names)
    if written.calls or written.is_broken:
        return Move(steps, written.calls, fields=fields, is_broken=not written.calls)
    if fields or _IS_JSON.match(text) or f'"{offer.text_field}"' in text:
        return Move(steps, answer=offer.answer_in(fields), fields=fields)
    return Move(steps, answer=offer.answer_in({offer.text_field: text}))


def parsed(text: str) -> Any:
    """The JSON in `text` or, if it is not JSON that can be stored, the start of the text."""
    with suppress(ValueError, RecursionError):
        if len(text) <= MAX_ARGUMENT_CHARACTERS:
            # pydantic's parser bounds the nesting, which its serializer needs.
            return from_json(json.dumps(loads_storable(text), allow_nan=False))
    return text[:1000]
