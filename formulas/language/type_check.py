"""Resolves names and works out types, so that a tree which passes here can be evaluated."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from formulas.language.findings import Fault, choices, shown
from formulas.language.limits import MAX_EXPONENT, MAX_SEED_TERMS
from formulas.language.operations import OPERATIONS
from formulas.language.tree import COMPARISONS, Apply, Constant, Name, Node, Type
from formulas.language.tree_to_function import to_function
from formulas.language.values import CONTEXT, fold, plain, to_text

_CASTS = {
    Type.NUMBER: "as number",
    Type.TEXT: "as text",
    Type.FLAG: "as flag",
    Type.DATE: "as date",
}
_CONVERSIONS = {
    (Type.FLAG, Type.NUMBER): "flag as number",
    (Type.LIST, Type.NUMBER): "len",
    (Type.LIST, Type.FLAG): "list as flag",
} | {(Type.OPEN, wanted): cast for wanted, cast in _CASTS.items()}
_CONSTANT_TYPES = {bool: Type.FLAG, str: Type.TEXT, date: Type.DATE, type(None): Type.NULL}
_ARGUMENTS = {"abs": (1, 1), "len": (1, 1), "round": (1, 2)} | dict.fromkeys(
    ("min", "max", "coalesce"), (2, 1000)
)


@dataclass(frozen=True)
class Symbol:
    name: str
    type: Type
    # The only text it can hold, by folded form; None if it can hold any.
    labels: Mapping[str, str] | None = None


class Binder:
    """Binds trees to `symbols`. `hidden` says why a name that exists can't be used here."""

    def __init__(self, symbols: Mapping[str, Symbol], hidden: Mapping[str, str]) -> None:
        self.symbols = symbols
        self.hidden = hidden
        self.terms = 0

    def bind(self, node: Node, wanted: Type | None = None) -> Node:
        self.terms += 1
        if self.terms > MAX_SEED_TERMS:
            raise Fault("too_large", f"A seed may have {MAX_SEED_TERMS:,} terms in all.")
        if isinstance(node, Constant):
            bound: Node = constant(node.value)
        elif isinstance(node, Name):
            bound = self._name(node)
        else:
            bound = _folded(self.apply(node.op, [self.bind(arg) for arg in node.args]))
        return bound if wanted is None else convert(bound, wanted)

    def _name(self, node: Name) -> Node:
        key = fold(node.name)
        if key.startswith(CONTEXT):
            return Name(CONTEXT + fold(key.removeprefix(CONTEXT)))
        if symbol := self.symbols.get(key):
            return Name(symbol.name, symbol.type)
        if node.quoted:
            return constant(node.name)
        known = (symbol.name for symbol in self.symbols.values())
        why = self.hidden.get(key) or f"is not defined. {choices(node.name, known)}"
        raise Fault("unknown_name", f"{shown(node.name)} {why}")

    def apply(self, op: str, args: list[Node]) -> Node:
        least, most = _ARGUMENTS.get(op, (len(args), len(args)))
        if not least <= len(args) <= most:
            bound = f"at least {least}" if len(args) < least else f"at most {most:,}"
            raise Fault("type_error", f"{op}() can't take {len(args)} argument(s): {bound}.")
        if op in COMPARISONS:
            return self._comparison(op, *args)
        if op in ("and", "or", "not"):
            return Apply(op, [convert(arg, Type.FLAG) for arg in args], Type.FLAG)
        if op in ("case", "coalesce"):
            return _choice(op, args)
        if op in ("missing", "gap"):
            return Apply(op, args, Type.FLAG if op == "missing" else Type.NULL)
        if op in ("len", "contains", "lacks"):
            whole = args[0] if args[0].type in (Type.LIST, Type.OPEN) else None
            args = [
                whole or convert(args[0], Type.TEXT),
                *(convert(a, Type.TEXT) for a in args[1:]),
            ]
            return Apply(op, args, Type.NUMBER if op == "len" else Type.FLAG)
        if op == "**":
            _check_exponent(args[1])
        return Apply(op, [convert(arg, Type.NUMBER) for arg in args], Type.NUMBER)

    def _comparison(self, op: str, left: Node, right: Node) -> Node:
        ordered = op not in ("=", "!=")
        left, right = self._like(left, right, ordered), self._like(right, left, ordered)
        kind = _shared_type([left, right])
        if kind is Type.OPEN:
            kind = Type.NUMBER if ordered else Type.TEXT
        if kind is Type.LIST:
            kind = Type.NUMBER
        if ordered and kind is Type.TEXT:
            raise Fault("type_error", f"Text has no order, so {op} can't compare it. Use IN.")
        return Apply(op, [convert(left, kind), convert(right, kind)], Type.FLAG)

    def _like(self, node: Node, other: Node, ordered: bool) -> Node:
        """A constant, read as the type of what it is compared with."""
        if not isinstance(node, Constant) or node.value is None or isinstance(other, Constant):
            return node
        symbol = self.symbols.get(fold(other.name)) if isinstance(other, Name) else None
        if symbol and symbol.labels is not None and not ordered:
            text = to_text(node.value)
            if fold(text) not in symbol.labels:
                offer = choices(text, symbol.labels.values())
                raise Fault("unknown_value", f"{symbol.name} has no value {shown(text)}. {offer}")
            return constant(symbol.labels[fold(text)])
        kind = Type.DATE if other.type is Type.OPEN and ordered else other.type
        if node.type is Type.TEXT and kind in _CASTS:
            try:
                return constant(OPERATIONS[_CASTS[kind]](node.value))
            except Fault as fault:
                raise Fault(fault.code, f"{_called(other)} is {kind}: {fault.message}") from None
        return node


def constant(value: Any) -> Constant:
    return Constant(value, _CONSTANT_TYPES.get(type(value), Type.NUMBER))


def convert(node: Node, wanted: Type) -> Node:
    if node.type in (wanted, Type.NULL):
        return node
    if (node.type, wanted) not in _CONVERSIONS:
        raise Fault("type_error", f"{_called(node)} is {node.type}, where {wanted} is needed.")
    return _folded(Apply(_CONVERSIONS[node.type, wanted], [node], wanted))


def _called(node: Node) -> str:
    if isinstance(node, Apply):
        return f"The result of {shown(node.op)}"
    return node.name if isinstance(node, Name) else shown(plain(node.value))


def _shared_type(nodes: Sequence[Node]) -> Type:
    types = [node.type for node in nodes if node.type is not Type.NULL]
    if Type.NUMBER in types:
        return Type.NUMBER
    return next((kind for kind in types if kind is not Type.OPEN), Type.OPEN)


def _choice(op: str, args: list[Node]) -> Node:
    tests = range(0, len(args) - 1, 2) if op == "case" else range(0)
    kind = _shared_type([arg for index, arg in enumerate(args) if index not in tests])
    args = [convert(arg, Type.FLAG if index in tests else kind) for index, arg in enumerate(args)]
    return Apply(op, args, kind)


def _check_exponent(node: Node) -> None:
    value = node.value if isinstance(node, Constant) else None
    if type(value) is not int or abs(value) > MAX_EXPONENT:
        raise Fault("too_large", f"An exponent must be a whole constant up to {MAX_EXPONENT}.")


def _folded(node: Node) -> Node:
    """Arithmetic on constants is done now, so `-13` is a constant and `1/0` is refused."""
    if (
        isinstance(node, Apply)
        and node.type is Type.NUMBER
        and all(isinstance(arg, Constant) and arg.value is not None for arg in node.args)
    ):
        return constant(to_function(node)({}))
    return node
