"""pydantic's faults in words that someone who fills in a form can act on."""

from collections.abc import Collection, Iterator, Sequence
from difflib import get_close_matches
from typing import Any, get_args

from pydantic import BaseModel
from pydantic_core import ErrorDetails

MOST_NAME_CHARS = 100

_DATE = "Write a date like 2027-01-11"
_DATE_AND_TIME = "Write a date and time like 2027-01-11T09:30"
_OBJECT = "Give an object, with names and values"

_BY_TYPE = {
    "missing": "This is required",
    "extra_forbidden": "There is no such field",
    "string_too_short": "Write at least {min_length:,} characters",
    "string_too_long": "Write at most {max_length:,} characters",
    "string_pattern_mismatch": "This is not in the right form, which is {pattern}",
    "too_short": "Give at least {min_length:,}",
    "too_long": "Give at most {max_length:,}",
    "greater_than": "It must be more than {gt}",
    "greater_than_equal": "It must be {ge} or more",
    "less_than": "It must be less than {lt}",
    "less_than_equal": "It must be {le} or less",
    "multiple_of": "Give a multiple of {multiple_of}",
    "finite_number": "Give a number",
    "enum": "Choose {expected}",
    "literal_error": "Choose {expected}",
    "union_tag_invalid": "For {discriminator}, choose one of {expected_tags}",
    "union_tag_not_found": "{discriminator} is required",
    "timezone_aware": "Add an offset, as in 2027-01-11T09:30+01:00",
    "timezone_naive": "Leave out the offset",
    "json_invalid": "This is not valid JSON: {error}",
    "value_error": "{error}",
    "assertion_error": "{error}",
}
# For the rest, such as `int_parsing` and `int_from_float`, by their first word.
_BY_KIND = {
    "int": "Give a whole number",
    "float": "Give a number",
    "decimal": "Give a number",
    "bool": "Give true or false",
    "string": "Give text",
    "date": _DATE,
    "datetime": _DATE_AND_TIME,
    "time": "Write a time like 18:30",
    "uuid": "This is not a valid id",
    "url": "Write an address like https://example.org/page",
    "list": "Give a list",
    "tuple": "Give a list",
    "set": "Give a list",
    "dict": _OBJECT,
    "model": _OBJECT,
}
_FOR_DATES = {
    "more than": "after",
    "less than": "before",
    "or more": "or later",
    "or less": "or earlier",
}


def no_such(what: str, name: str, known: Collection[str]) -> str:
    """It suggests the name that was probably meant or, failing that, lists the names."""
    name = name[:MOST_NAME_CHARS].lower()
    near = get_close_matches(name, known, n=1, cutoff=0.7)
    near += [each for each in known if len(name) > 2 and name in each.split("_")]
    if near:
        return f"There is no such {what}. Did you mean {near[0]}?"
    listed = f"These are known: {', '.join(known)}." if known else "None is taken here."
    return f"There is no such {what}. {listed}"


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for part in get_args(annotation):
        yield from _models_in(part)


def _fields_at(annotation: Any, path: Sequence[int | str]) -> list[str]:
    """A step that names no field is a list's index or a dictionary's key."""
    fields = {
        field.alias or name: field.annotation
        for model in _models_in(annotation)
        for name, field in model.model_fields.items()
    }
    return _fields_at(fields.get(str(path[0]), annotation), path[1:]) if path else list(fields)


def plain_message(fault: ErrorDetails, within: type[BaseModel] | None = None) -> str:
    """A fault that Holistic's own code worded keeps its words. `within` is the type being read."""
    kind, facts = fault["type"], fault.get("ctx", {})
    if kind == "extra_forbidden" and within:
        *path, name = fault["loc"]
        return no_such("field", str(name), _fields_at(within, path))
    if kind == "string_too_short" and facts["min_length"] == 1:
        return "This can't be empty."
    wording = _BY_TYPE.get(kind) or _BY_KIND.get(kind.partition("_")[0])
    if kind.startswith(("greater", "less")) and wording and not _is_number(*facts.values()):
        for words, for_dates in _FOR_DATES.items():
            wording = wording.replace(words, for_dates)
    whole = {
        name: int(v) if isinstance(v, float) and v.is_integer() else v for name, v in facts.items()
    }
    message = (wording.format_map(whole) if wording else fault["msg"]).rstrip(".")
    return message if message.endswith("?") else f"{message}."


def _is_number(bound: object) -> bool:
    return isinstance(bound, int | float)
