"""The tool registry: a tool is one typed function in an app's `tools` module.

Its name, docstring and signature give validation, every provider's declaration, the HTTP route
and the table in the docs.
"""

import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Literal, TypeVar, get_type_hints

from django.db import transaction
from django.utils.module_loading import autodiscover_modules
from pydantic import BaseModel, ConfigDict, create_model, field_validator

from holistic.accounts.actors import Actor
from holistic.accounts.members import member_transaction
from holistic.accounts.models import Member
from holistic.database.restarts import restartable
from holistic.errors import WHOLE_INPUT, Invalid, NotFound, Problem, as_invalid

# The strictest of the providers' rules, which Gemini applies to argument names too.
NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,63}")
COMPANION = Actor("companion", "Companion")
NEEDS_CONFIRMING = "needs_confirming"

Erasure = Literal["forget", "delete", "replace"]


@dataclass(frozen=True)
class ToolContext:
    """What the server supplies. The model never chooses any of it."""

    member: Member
    now: datetime
    caller: Actor = COMPANION
    message_id: int | None = None
    """In a chat turn, the primary key of the member's message."""
    may_erase: Callable[[Erasure], bool] = lambda _: True
    """In a chat turn, whether the member asked for it. Any other caller answers for itself."""

    @property
    def actor(self) -> Actor:
        """Who to credit a change to. It reaches this member alone, whoever the caller is."""
        return replace(self.caller, member_id=self.member.pk)


Narrows = Callable[[ToolContext], dict[str, list[str]]]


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


class Example:
    """A message and the call that it needs. It tells a small model more than any description.

    Without one, such a model makes up a value for every optional argument.
    """

    def __init__(self, message: str, /, **arguments: Any) -> None:
        self.message, self.arguments = message, arguments


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    arguments: type[Arguments]
    function: Callable[..., ToolResult]
    read_only: bool
    reads: Callable[[Any], bool]
    """Whether a call with these arguments only looks something up, and so needs no transaction."""
    erases: Callable[[Any], Erasure | None]
    example: Example | None
    narrows: Narrows
    """The only values that an argument can have in this turn. With none, it is not offered."""

    @property
    def summary(self) -> str:
        """The description's first sentence, which is all that a model sees when it chooses."""
        return self.description.partition(". ")[0].removesuffix(".") + "."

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
            if (erasure := self.erases(arguments)) and not context.may_erase(erasure):
                message = f"Nothing changed. Ask the member whether to {erasure} it."
                return ToolResult(ok=False, message=message, data={"code": NEEDS_CONFIRMING})
            return self._write(context, arguments)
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

Function = TypeVar("Function", bound=Callable[..., ToolResult])


def tool(
    *,
    read_only: bool = False,
    reads: Callable[[Any], bool] | None = None,
    erases: Callable[[Any], Erasure | None] = lambda _: None,
    example: Example | None = None,
    narrows: Narrows = lambda _: {},
) -> Callable[[Function], Function]:
    """Register `function(context, argument, ...)`. A call that writes runs in a transaction.

    A tool with several actions says through `reads(arguments)` which calls change nothing.
    `erases(arguments)` names a call that chat runs only if the member asked for it.
    """

    def register(function: Function) -> Function:
        name = function.__name__
        description = " ".join((function.__doc__ or "").split())
        if name in _registry:
            raise ValueError(f"There is already a tool named {name}.")
        if not description:
            raise ValueError(f"The tool {name} needs a docstring: it is what the model reads.")
        _registry[name] = Tool(
            name,
            description,
            _arguments_of(function),
            function,
            read_only,
            reads or (lambda _: read_only),
            erases,
            example,
            narrows,
        )
        return function

    return register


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


def all_tools() -> list[Tool]:
    """In name order, so that a provider can cache the prompt's prefix."""
    autodiscover_modules("tools")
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
