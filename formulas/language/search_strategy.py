"""The four expressions of `search_strategy`, each with the names that it may see."""

from collections.abc import Mapping
from typing import Any

from formulas.language.findings import EvaluationError, Fault, Finding, located
from formulas.language.parsing import parse
from formulas.language.schema import SearchStrategy
from formulas.language.tree import Type, names_in
from formulas.language.tree_to_function import Function, Scope, to_function
from formulas.language.type_check import Binder, Symbol
from formulas.language.values import CONTEXT

DEFAULT_PRIORITY = "10 * len(priority_hits) + len(keyword_hits) + is_recent + embedding_sim"

_PRIORITY = {
    "keyword_hits": Type.LIST,
    "priority_hits": Type.LIST,
    "is_recent": Type.FLAG,
    "embedding_sim": Type.NUMBER,
}
_PROGRESS = {"score": Type.NUMBER, "extractions": Type.LIST, "remaining": Type.NUMBER}
_EMBEDDINGS = {"keyword_matched": Type.LIST, "total_reviews": Type.NUMBER}


class Strategy:
    def __init__(self, written: SearchStrategy, computed: Mapping[str, Symbol]) -> None:
        self.errors: list[Finding] = []
        self._functions: dict[str, Function] = {}
        progress = _symbols(_PROGRESS) | dict(computed)
        for key, default, symbols, wanted in (
            ("priority_expr", DEFAULT_PRIORITY, _symbols(_PRIORITY), Type.NUMBER),
            ("stopping_condition", "", progress, Type.FLAG),
            ("early_verdict_expr", "", progress, None),
            ("use_embeddings_when", "True", _symbols(_EMBEDDINGS), Type.FLAG),
        ):
            try:
                if text := getattr(written, key).strip() or default:
                    with located(f"search_strategy.{key}"):
                        self._functions[key] = _compile(text, symbols, wanted)
            except Fault as fault:
                self.errors.append(fault.finding())

    def __contains__(self, key: str) -> bool:
        return key in self._functions

    def value(self, key: str, scope: Scope) -> Any:
        """The value of the expression under `key`; None if the seed has none."""
        try:
            return self._functions[key](scope) if key in self else None
        except Fault as fault:
            raise EvaluationError({f"search_strategy.{key}": fault.message}) from None


def _symbols(types: Mapping[str, Type]) -> dict[str, Symbol]:
    return {name: Symbol(name, kind) for name, kind in types.items()}


def _compile(text: str, symbols: Mapping[str, Symbol], wanted: Type | None) -> Function:
    tree = Binder(symbols, {}).bind(parse(text), wanted)
    if any(name.startswith(CONTEXT) for name in names_in(tree)):
        raise Fault("unknown_name", "Attributes can be read in compute, but not here.")
    return to_function(tree)
