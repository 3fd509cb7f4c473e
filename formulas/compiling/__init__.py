"""From an agenda to a seed that has been checked against it."""

from formulas.compiling.approaches import Approach, Compiled, choose_approach, compile_agenda
from formulas.compiling.model_session import CompileFailed, Event

__all__ = ["Approach", "CompileFailed", "Compiled", "Event", "choose_approach", "compile_agenda"]
