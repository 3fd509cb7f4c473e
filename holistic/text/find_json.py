"""Finds the JSON in a model's reply or an uploaded file: alone, in a fence or amid prose."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

# These two keep the time that a search takes in proportion to the length of the text.
MOST_TRIES = 200
LONGEST_EXAMPLE = 82

_OPENING = re.compile(r"\{\s*[\"}]|\[\s*\{")
_LIKE_AN_OBJECT = re.compile(r"""\{\s*+["']?\w++["']?\s*+:""")
_LIKE_A_KEY = re.compile(r"""\{\s*+(?:["']|\w++\s*+:)""")
_STRING = r'("(?:[^"\\\n]|\\.)*+"?)'
_COMMENT = re.compile(rf"{_STRING}|(?<!\S)//.*")
_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*[}}\]])")
_INSIDE_A_SENTENCE = re.compile(r"(?<=[\w:] |[\w: ]`)\{")
_STARTS_A_LINE = re.compile(rf"^[ \t]*+(?={_OPENING.pattern})(?!.*[.:][ \t\r]*$)", re.MULTILINE)
_DECODER = json.JSONDecoder(strict=False)


class FoundJson(NamedTuple):
    start: int
    text: str
    value: Any


class BrokenJson(ValueError):
    """The message completes a sentence that begins "The JSON"."""

    def __init__(self, message: str, *, is_on_first_line: bool = False) -> None:
        super().__init__(message)
        self.is_on_first_line = is_on_first_line


def find_json(text: str) -> Iterator[FoundJson]:
    """Each object or list of objects, allowing the comments and trailing commas that models add.

    A short example inside a sentence, such as `{"facts": [...]}`, is passed over. Any other broken
    JSON raises `BrokenJson`, because its intact inner parts could be mistaken for the whole.
    """
    repaired, position = _repaired(text), 0
    for _ in range(MOST_TRIES):
        if not (opening := _OPENING.search(repaired, position)):
            return
        start = opening.start()
        try:
            found = _decode(text, repaired, start)
        except json.JSONDecodeError as error:
            position = _end_of_example(repaired, start)
            if position <= error.pos:
                raise BrokenJson(
                    f"is broken at line {error.lineno}: {error.msg}",
                    is_on_first_line="\n" not in text[start : error.pos],
                ) from None
        except (RecursionError, ValueError):
            raise BrokenJson("is nested too deeply or has too long a number") from None
        else:
            position = start + len(found.text)
            yield found


def only_json_object(text: str) -> str:
    """The text of the one object in `text`. It is empty unless there is exactly one, unbroken.

    Sentences before an object that starts a line may hold any braces, such as an example's.
    """
    if whole := _only_object(text):
        return whole
    line = _STARTS_A_LINE.search(text)
    if not line or not line.start() or _is_enclosed(text[: line.start()], ""):
        return ""
    return _only_object(text[line.start() :])


def blank_out_json(text: str) -> str:
    """`text` with spaces in place of each intact object, so that every position stays the same."""
    repaired, parts, kept_from, position = _repaired(text), [], 0, 0
    for _ in range(MOST_TRIES):
        if not (opening := _OPENING.search(repaired, position)):
            break
        position = opening.end()
        with suppress(RecursionError, ValueError):
            found = _decode(text, repaired, opening.start())
            parts += [text[kept_from : found.start], " " * len(found.text)]
            kept_from = position = found.start + len(found.text)
    return "".join(parts) + text[kept_from:]


def _is_enclosed(before: str, after: str) -> bool:
    """Whether a brace that is still open starts a broken object, and is not just in the prose."""
    if before.count("{") <= before.count("}"):
        return False
    return bool(_LIKE_A_KEY.search(before)) or after.count("}") > after.count("{")


def _only_object(text: str) -> str:
    try:
        found = list(find_json(text))
    except BrokenJson:
        return ""
    if not found or any(each.value != found[0].value for each in found):
        return ""
    start, source, value = found[0]
    before, after = text[:start], text[found[-1].start + len(found[-1].text) :]
    # The real answer may be a broken one that encloses this object, or that follows an example.
    if _is_enclosed(before, after) or _LIKE_AN_OBJECT.search(after):
        return ""
    if isinstance(value, list):
        return source[1:-1] if len(value) == 1 else ""
    return source


def _repaired(text: str) -> str:
    """Comments and trailing commas become spaces, so that every position stays the same."""
    for mistake in (_COMMENT, _TRAILING_COMMA):
        text = mistake.sub(lambda match: match[1] or " " * len(match[0]), text)
    return text


def _decode(text: str, repaired: str, start: int) -> FoundJson:
    """The original is tried first, since a repair can misjudge where a string begins or ends."""
    try:
        value, end = _DECODER.raw_decode(text, start)
        return FoundJson(start, text[start:end], value)
    except json.JSONDecodeError:
        value, end = _DECODER.raw_decode(repaired, start)
        return FoundJson(start, repaired[start:end], value)


def _end_of_example(text: str, start: int) -> int:
    """Where the braces close, if they do so soon and on the same line. Otherwise `start`."""
    if not _INSIDE_A_SENTENCE.match(text, start):
        return start
    depth = 0
    line = text[start : start + LONGEST_EXAMPLE].partition("\n")[0]
    for length, character in enumerate(line, 1):
        depth += (character == "{") - (character == "}")
        if depth == 0:
            return start + length
    return start
