"""What a tool does, in the terms that members use: a verb, and the place where things are kept."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

Verb = Literal["add", "change", "finish", "delete", "read", "other"]
Place = Literal["checklist", "calendar", "plan", "habits", "facts", "own_life", "other"]


class Example:
    """A message and the call that it needs. It tells a small model more than any description.

    Without one, such a model makes up a value for every optional argument.
    """

    def __init__(self, message: str, /, **arguments: Any) -> None:
        self.message, self.arguments = message, arguments


@dataclass(frozen=True)
class Action:
    """One use of a tool, which a model under a schema chooses by name."""

    name: str
    summary: str
    verb: Verb
    fixed: Mapping[str, Any] = field(default_factory=dict)
    """The arguments that choosing it settles."""
    asks: Sequence[str] | None = None
    """The arguments that the model fills in, with a ? after an optional one. By default, all."""
    examples: Sequence[Example] = ()


@dataclass(frozen=True)
class Thing:
    """Something stored that a member may speak of."""

    title: str
    detail: str
    arguments: Mapping[str, Any]
    """With these, the tools of its place find it."""


@dataclass(frozen=True)
class Hint:
    """One request that code has read in a message. The model is told of it, and decides."""

    words: str
    choices: Mapping[str, Mapping[str, Any]]
    """The actions that may fit, each with the arguments that name the thing that is meant."""
    records: Sequence[str] = ()
    """What is stored about the things that it names."""
    is_whole: bool = False
    """Whether its words hold nothing that another action could be for."""
    is_question: bool = False
    """Whether it only asks about what is known, and so needs no change."""
    left_open: Sequence[str] = ()
    """Arguments that the exchange before may have given, though its own words do not."""
    way_out: Sequence[str] = ()
    """Where it is advised to choose none, the tools left to a model that has read more."""
