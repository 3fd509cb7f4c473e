"""Python expressions. Only the forms named here have a meaning; none is ever executed."""

import ast

from formulas.language.findings import Fault, shown
from formulas.language.tree import Apply, Constant, Name, Node, among, total
from formulas.language.values import CONTEXT, fold, to_number

FUNCTIONS = ("min", "max", "abs", "round", "len", "coalesce")

_WORDS = {"true": True, "false": False, "null": None}
_OPERATORS: dict[type[ast.AST], str] = {
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.USub: "negate",
    ast.Not: "not",
    ast.And: "and",
    ast.Or: "or",
    ast.Eq: "=",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}


def from_python(node: ast.expr) -> Node:
    match node:
        case ast.BinOp(op=ast.Add()):
            return total([from_python(term) for term in _terms(node)])
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            return Apply(_OPERATORS[type(op)], [from_python(left), from_python(right)])
        case ast.UnaryOp(ast.UAdd(), operand):
            return Apply("+", [Constant(0), from_python(operand)])
        case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
            return Apply(_OPERATORS[type(sign)], [from_python(operand)])
        case ast.BoolOp(join, operands):
            return Apply(_OPERATORS[type(join)], [from_python(each) for each in operands])
        case ast.IfExp(test, body, otherwise):
            return Apply("case", [from_python(each) for each in (test, body, otherwise)])
        case ast.Compare(left, ops, rest):
            tests = list(map(_comparison, [left, *rest], ops, rest))
            return tests[0] if len(tests) == 1 else Apply("and", tests)
        case ast.Call(ast.Name(name), args, []) if fold(name) in FUNCTIONS:
            return Apply(fold(name), [from_python(arg) for arg in args])
    return _leaf(node)


def _terms(node: ast.expr) -> list[ast.expr]:
    terms = []
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        terms.append(node.right)
        node = node.left
    return [node, *reversed(terms)]


def _leaf(node: ast.expr) -> Node:
    match node:
        case ast.Constant(str() | bool() | None as value):
            return Constant(value)
        case ast.Constant(int() | float() as number):
            return Constant(to_number(number))
        case ast.Name(name):
            return Constant(_WORDS[fold(name)]) if fold(name) in _WORDS else Name(name)
        case ast.Attribute(ast.Name(owner), key) if fold(owner) == "context" and key[0] != "_":
            return Name(CONTEXT + key)
        case ast.Subscript(ast.Name("context"), ast.Constant(str(key))):
            return Name(CONTEXT + key)
        case ast.Call(
            ast.Attribute(ast.Name("namespace" | "context" as owner), "get"),
            [ast.Constant(str(key)), *default],
            [],
        ) if len(default) <= 1:
            found = Name(CONTEXT + key if owner == "context" else key)
            return Apply("coalesce", [found, from_python(default[0])]) if default else found
        case ast.Attribute() | ast.Call(ast.Attribute()):
            raise Fault("unsupported", "Attribute access is not allowed, except context.NAME.")
    raise unsupported(ast.unparse(node))


def unsupported(text: str) -> Fault:
    return Fault(
        "unsupported",
        f"{shown(text)} is not part of the language, whose functions are {', '.join(FUNCTIONS)}.",
    )


def _comparison(left: ast.expr, op: ast.cmpop, right: ast.expr) -> Node:
    subject, negated = from_python(left), isinstance(op, ast.NotIn | ast.IsNot | ast.NotEq)
    if isinstance(op, ast.In | ast.NotIn):
        if isinstance(right, ast.List | ast.Tuple | ast.Set):
            return among(subject, map(from_python, right.elts), negated=negated)
        other = from_python(right)
        if isinstance(right, ast.Constant | ast.UnaryOp):  # SQL's list of one: in ('x')
            return among(subject, [other], negated=negated)
        return Apply("lacks" if negated else "contains", [other, subject])
    other = from_python(right)
    if not isinstance(op, ast.Is | ast.IsNot):
        return Apply(_OPERATORS[type(op)], [subject, other])
    return identity(subject, other, negated=negated)


def identity(subject: Node, other: Node, *, negated: bool = False) -> Node:
    """`is`, which both syntaxes have."""
    null = isinstance(other, Constant) and other.value is None
    test = Apply("missing", [subject]) if null else Apply("=", [subject, other])
    return Apply("not", [test]) if negated else test
