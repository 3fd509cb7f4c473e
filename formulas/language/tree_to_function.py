"""Turns a typed tree into nested functions, so that it is walked once, not once a row."""

from collections.abc import Callable, Mapping, Sequence
from operator import itemgetter
from typing import Any

from formulas.language.operations import OPERATIONS
from formulas.language.tree import Apply, Constant, Name, Node

Scope = Mapping[str, Any]
Function = Callable[[Scope], Any]


def to_function(node: Node) -> Function:
    if isinstance(node, Constant):
        value = node.value
        return lambda _: value
    if isinstance(node, Name):
        return itemgetter(node.name)
    args = [to_function(arg) for arg in node.args]
    return _LAZY[node.op](args) if node.op in _LAZY else _eager(node, args)


def _eager(node: Apply, args: Sequence[Function]) -> Function:
    operation = OPERATIONS[node.op]
    if len(args) == 2:
        left, right = args
        return lambda scope: operation(left(scope), right(scope))
    return lambda scope: operation(*[arg(scope) for arg in args])


def _case(args: Sequence[Function]) -> Function:
    branches, default = list(zip(args[:-1:2], args[1::2], strict=True)), args[-1]

    def choose(scope: Scope) -> Any:
        for test, value in branches:
            if test(scope):
                return value(scope)
        return default(scope)

    return choose


def _all(args: Sequence[Function]) -> Function:
    return lambda scope: all(arg(scope) for arg in args)


def _any(args: Sequence[Function]) -> Function:
    return lambda scope: any(arg(scope) for arg in args)


def _coalesce(args: Sequence[Function]) -> Function:
    return lambda scope: next((value for arg in args if (value := arg(scope)) is not None), None)


_LAZY = {"case": _case, "and": _all, "or": _any, "coalesce": _coalesce}
