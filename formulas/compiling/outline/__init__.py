"""Compiles an agenda written as a Markdown outline into a seed, with no model."""

from dataclasses import dataclass
from typing import Any

from formulas.compiling.outline.errors import NotAnOutline, OutlineError
from formulas.compiling.outline.reader import read_policy
from formulas.compiling.outline.writer import write_seed

__all__ = ["Compiled", "OutlineError", "compile_outline", "refuse_unusable"]


@dataclass(frozen=True)
class CompiledOutline:
    seed: dict[str, Any]
    assumptions: list[str]


def compile_outline(agenda: str) -> CompiledOutline:
    """The seed, and each judgement call or clause left out. Raises `OutlineError`."""
    policy = read_policy(agenda)
    return CompiledOutline(write_seed(policy), list(policy.assumptions))


def refuse_unusable(agenda: str) -> None:
    """Refuse an agenda that no approach could compile: empty, too long or contradictory."""
    try:
        read_policy(agenda)
    except NotAnOutline:
        return
