"""Why an agenda is refused."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path

from formulas.compiling.outline.syntax import find
from holistic.errors import Invalid

_HINTS = tomllib.loads(Path(__file__).with_name("hints.toml").read_text("utf-8"))
_MOST_LISTED = 10


class OutlineError(Invalid):
    code = "invalid_agenda"

    def __init__(self, line: int, cause: str, more: Sequence[str] = ()) -> None:
        super().__init__({"agenda": "\n".join([f"Line {line}: {cause}", *more])}, line=line)
        self.line = line
        self.cause = cause


class NotAnOutline(OutlineError):
    """The agenda may well be sound, but a line of it is not in the notation."""

    def __init__(self, line: int, cause: str, others: Sequence[OutlineError] = ()) -> None:
        more = [f"Line {other.line}: {other.cause}" for other in others[: _MOST_LISTED - 1]]
        last = "Free prose needs a model approach (plan_and_act, react or reflexion)."
        super().__init__(line, cause, [*more, last])


def refusal(line: int, hint: str, *words: object) -> NotAnOutline:
    return NotAnOutline(line, _HINTS[hint].format(*words))


def refuse_word(rule: str, text: str, line: int, hint: str) -> None:
    """Refuses free text that has a word of this rule of the grammar."""
    if found := find(rule, text):
        raise refusal(line, hint, found.text.strip(" :;,(-"))


def advice(text: str) -> str:
    return next(str(how) for sign, how in _HINTS["advice"].items() if re.search(sign, text, re.I))
