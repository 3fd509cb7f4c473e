"""Compiles an agenda written as a Markdown outline into a seed, with no model."""

from dataclasses import dataclass
from typing import Any

from formulas.compiling.outline.errors import NotAnOutline, OutlineError
from formulas.compiling.outline.reader import read_outline
from formulas.compiling.policy import write_seed

__all__ = [
    "CompiledOutline",
    "OutlineError",
    "compile_outline",
    "is_outline",
]


@dataclass(frozen=True)
class CompiledOutline:
    seed: dict[str, Any]
    assumptions: list[str]


def compile_outline(agenda: str) -> CompiledOutline:
    """The seed, with each judgement call and each line of description. Raises `OutlineError`."""
    reading = read_outline(agenda)
    return CompiledOutline(write_seed(reading.policy), list(reading.assumptions))


def is_outline(agenda: str) -> bool:
    """Whether it is read whole. Raises `OutlineError` if it is empty, too long or contradictory."""
    try:
        read_outline(agenda)
    except NotAnOutline:
        return False
    return True
