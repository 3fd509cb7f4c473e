"""Reading a model's text, whose JSON may come after its thinking, in a fence or amid prose."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from holistic.errors import Invalid
from holistic.llm.failures import BadReply
from holistic.llm.thinking import without_thinking
from holistic.text.find_json import only_json_object
from holistic.text.sanitize import loads_storable

Value = TypeVar("Value", bound=BaseModel)
Check = Callable[[Value], Sequence[str]]


def read_value(kind: type[Value], text: str, check: Check[Value] | None = None) -> Value:
    """The validated value, or a `BadReply` that names its faults."""
    try:
        value = kind.model_validate(loads_storable(only_json_object(without_thinking(text))))
    except ValidationError as error:
        errors = Invalid.from_pydantic(error, most=12).errors
        faults = [f"{path}: {' '.join(messages)}" for path, messages in errors.items()]
        raise BadReply(faults, code="model_invalid_reply", text=text) from None
    except (ValueError, RecursionError):
        raise BadReply(
            ["It is not a JSON object."], code="model_invalid_reply", text=text
        ) from None
    if check and (refused := check(value)):
        raise BadReply(refused, code="model_invalid_reply", text=text)
    return value
