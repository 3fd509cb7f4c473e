"""The made-up, model-labelled sentences that the screen learns from."""

import hashlib
import re
from typing import NamedTuple

from holistic.safety.concerns import DATA, Concern


class LabelledText(NamedTuple):
    text: str
    language: str
    concern: Concern | None


def examples() -> list[LabelledText]:
    """Each file has one on a line, under headings such as `[en]`."""
    found, language = [], ""
    for concern in (None, *Concern):
        path = DATA / "examples" / f"{concern or 'ordinary'}.txt"
        for line in path.read_text(encoding="utf-8").splitlines():
            if heading := re.fullmatch(r"\[([a-z]{2,3})\]", line):
                language = heading[1]
            elif line.strip():
                found.append(LabelledText(line, language, concern))
    return found


def digest(given: list[LabelledText]) -> str:
    return hashlib.sha256("\n".join(f"{e.concern} {e.text}" for e in given).encode()).hexdigest()
