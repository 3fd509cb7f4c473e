"""The tool registry: a tool is one typed function in an app's `tools` module.

Its name, docstring and signature give validation, every provider's declaration, the HTTP route
and the table in the docs.
"""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from typing import Any, Literal, TypeVar, get_type_hints

from django.db import transaction
from django.utils.module_loading import autodiscover_modules
from pydantic import BaseModel, ConfigDict, create_model, field_validator

from holistic.accounts.actors import Actor
from holistic.accounts.members import member_transaction
from holistic.accounts.models import Member
from holistic.database.restarts import restartable
from holistic.errors import WHOLE_INPUT, Invalid, NotFound, Problem, as_invalid
from holistic.llm.actions import Action, Example, Place, Thing, Verb

# The strictest of the providers' rules, which Gemini applies to argument names too.
NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,63}")
COMPANION = Actor("companion", "Companion")
NEEDS_CONFIRMING = "needs_confirming"

Erasure = Literal["forget", "delete", "replace"]


@dataclass(frozen=True)
class Erasing:
    """What a tool is about to erase. With no title, any request to erase allows it."""

    kind: Erasure
    place: Place = "other"
    title: str = ""
    others: Sequence[str] = ()
    """The titles of all that the place holds, any of which the member may have meant."""


class NeedsConfirming(Exception):
    pass


@dataclass(frozen=True)
class ToolContext:
    """What the server supplies. The model never chooses any of it."""

    member: Member
    now: datetime
    caller: Actor = COMPANION
    message_id: int | None = None
    """In a chat turn, the primary key of the member's message."""
    may_erase: Callable[[Erasing], bool] = lambda _: True
    """In a chat turn, whether the member asked for it. Any other caller answers for itself."""

    @property
    def actor(self) -> Actor:
        """Who to credit a change to. It reaches this member alone, whoever the caller is."""
        return replace(self.caller, member_id=self.member.pk)

    def require_consent(self, kind: Erasure, place: Place, *titles: str) -> None:
        """Call it before erasing. In chat it stops the tool, unless the member asked for these."""
        others = [each.title for each in things_in(place, self, "")] if self.message_id else []
        if not all(self.may_erase(Erasing(kind, place, each, others)) for each in titles):
            named = f"“{'; '.join(titles)}”" if any(titles) else "it"
            raise NeedsConfirming(f"Nothing changed. Ask the member whether to {kind} {named}.")


Narrows = Callable[[str], dict[str, list[str]]]
Things = Callable[[ToolContext, str], list[Thing]]


class ToolResult(BaseModel):
    ok: bool = True
    message: str
    data: dict[str, Any] = {}


class Referral(ToolResult):
    """A refusal that passed the request on to staff. Unlike any other, it is not rolled back."""

    ok: bool = False


class Unchanged(ToolResult):
    """The call was in order, and things were already as it wanted them."""


class ToolUse(BaseModel):
    name: str
    arguments: Any
    ok: bool
    message: str
    data: dict[str, Any] = {}
    changed: bool = False


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, allow_inf_nan=False)

    @field_validator("*")
    @classmethod
    def _storable(cls, value: Any) -> Any:
        items = value if isinstance(value, list | tuple) else [value]
        if any(isinstance(item, str) and "\0" in item for item in items):
            raise ValueError("Text may not contain a null character")
        return value


@dataclass(frozen=True, eq=False)
class Tool:
    name: str
    description: str
    arguments: type[Arguments]
    function: Callable[..., ToolResult]
    read_only: bool
    reads: Callable[[Any], bool]
    """Whether a call with these arguments only looks something up, and so needs no transaction."""
    place: Place
    actions: Sequence[Action]
    narrows: Narrows
    """Given the member's words, the only values that an argument can have. With none, it is
    not offered."""

    def action_for(self, arguments: Any) -> Action | None:
        given = arguments.items() if isinstance(arguments, dict) else {}.items()
        fitting = (each for each in self.actions if each.fixed.items() <= given)
        return max(fitting, key=lambda each: len(each.fixed), default=None)

    def validate(self, given: object) -> Arguments:
        """Raise `Invalid` unless `given` fits the signature. A null is an omitted argument."""
        if not isinstance(given, Mapping):
            raise Invalid({WHOLE_INPUT: "The arguments must be a JSON object."})
        with as_invalid(self.arguments):
            return self.arguments.model_validate(
                {name: value for name, value in given.items() if value is not None}
            )

    def run(self, context: ToolContext, arguments: Arguments) -> ToolResult:
        """Bad arguments raise `Invalid`. Any other refusal is a result, and changes nothing."""
        try:
            if self.reads(arguments):
                return self.function(context, **dict(arguments))
            return self._write(context, arguments)
        except NeedsConfirming as held:
            return ToolResult(ok=False, message=str(held), data={"code": NEEDS_CONFIRMING})
        except Invalid:
            raise
        except Problem as problem:
            return ToolResult(ok=False, message=problem.detail, data=problem.extra)

    @restartable
    def _write(self, context: ToolContext, arguments: Arguments) -> ToolResult:
        with member_transaction(context.member):
            result = self.function(context, **dict(arguments))
            transaction.set_rollback(not result.ok and not isinstance(result, Referral))
            return result


_registry: dict[str, Tool] = {}
_things: dict[Place, Things] = {}

Function = TypeVar("Function", bound=Callable[..., ToolResult])


def tool(
    *,
    read_only: bool = False,
    reads: Callable[[Any], bool] | None = None,
    place: Place = "other",
    verb: Verb = "other",
    example: Example | None = None,
    actions: Sequence[Action] = (),
    narrows: Narrows = lambda _: {},
) -> Callable[[Function], Function]:
    """Register `function(context, argument, ...)`. A call that writes runs in a transaction.

    A tool that does several things lists them in `actions`, and says through `reads(arguments)`
    which calls change nothing. Any other is one action, summed up by its first sentence.
    """

    def register(function: Function) -> Function:
        name = function.__name__
        description = " ".join((function.__doc__ or "").split())
        if name in _registry:
            raise ValueError(f"There is already a tool named {name}.")
        if not description:
            raise ValueError(f"The tool {name} needs a docstring: it is what the model reads.")
        summary = description.partition(". ")[0].removesuffix(".")
        _registry[name] = Tool(
            name,
            description,
            _arguments_of(function),
            function,
            read_only,
            reads or (lambda _: read_only),
            place,
            actions or [Action(name, summary, verb, examples=[example] if example else [])],
            narrows,
        )
        return function

    return register


def lists_things(place: Place) -> Callable[[Things], Things]:
    """Register `function(context, the member's words)`, which gives what a place holds."""
    return lambda function: _things.setdefault(place, function)


def things_in(place: Place, context: ToolContext, said: str) -> list[Thing]:
    return _things[place](context, said) if place in _things else []


def _arguments_of(function: Callable[..., ToolResult]) -> type[Arguments]:
    hints = get_type_hints(function, include_extras=True)
    _context, *parameters = inspect.signature(function).parameters.values()
    for name in [function.__name__, *(parameter.name for parameter in parameters)]:
        if not NAME.fullmatch(name):
            raise ValueError(f"Providers refuse the name {name}: use up to 64 of a-z, 0-9 and _.")
    fields: dict[str, Any] = {
        each.name: (hints[each.name], ... if each.default is each.empty else each.default)
        for each in parameters
    }
    return create_model(function.__name__, __base__=Arguments, **fields)


@cache
def _import_tools() -> None:
    """Python searches the disk again each time for the module that an app does not have."""
    autodiscover_modules("tools")


def all_tools() -> list[Tool]:
    """In name order, so that a provider can cache the prompt's prefix."""
    _import_tools()
    return [_registry[name] for name in sorted(_registry)]


def get_tool(name: str) -> Tool:
    tools = {each.name: each for each in all_tools()}
    if name not in tools:
        raise NotFound(
            f"There is no tool named {name[:64]!r}. The tools are {', '.join(tools)}.",
            code="unknown_tool",
        )
    return tools[name]


def only_reads(name: str, arguments: object) -> bool:
    """A call that will be refused changes nothing either."""
    try:
        found = get_tool(name)
        return found.reads(found.validate(arguments))
    except Problem:
        return True


def call_tool(name: str, context: ToolContext, arguments: object) -> ToolResult:
    """Raises `NotFound` for an unknown tool and `Invalid` for bad arguments."""
    found = get_tool(name)
    return found.run(context, found.validate(arguments))
