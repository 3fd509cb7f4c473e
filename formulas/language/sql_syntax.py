"""SQL expressions, parsed by sqlglot and never sent to a database."""

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from formulas.language.findings import Fault, shown
from formulas.language.python_syntax import FUNCTIONS, identity, unsupported
from formulas.language.tree import Apply, Constant, Name, Node, among, total
from formulas.language.values import CONTEXT, fold, to_number

_BINARY: dict[type, str] = {
    exp.Sub: "-",
    exp.Mul: "*",
    exp.Div: "/",
    exp.Mod: "%",
    exp.Pow: "**",
    exp.EQ: "=",
    exp.NEQ: "!=",
    exp.LT: "<",
    exp.LTE: "<=",
    exp.GT: ">",
    exp.GTE: ">=",
}
_FUNCTIONS: dict[type, str] = {
    exp.Min: "min",
    exp.Least: "min",
    exp.Max: "max",
    exp.Greatest: "max",
    exp.Abs: "abs",
    exp.Round: "round",
    exp.Length: "len",
    exp.Coalesce: "coalesce",
}


def from_sql(text: str) -> Node:
    try:
        # A comment would silently swallow the rest of `N --1`.
        if any(token.comments for token in sqlglot.tokenize(text)):
            raise Fault("syntax_error", "An expression may not hold a comment (-- or /*).")
        parsed = sqlglot.parse_one(text, into=exp.Condition)
    except (SqlglotError, AttributeError, IndexError, TypeError, ValueError):
        # sqlglot's function builders let plain errors out when arguments are missing.
        raise Fault(
            "syntax_error",
            f"{shown(text)} is neither a SQL nor a Python expression. Check its quotes and "
            "brackets, end each CASE with END, and keep to one syntax.",
        ) from None
    return _convert(parsed)


def _convert(node: exp.Expr) -> Node:
    match node:
        case exp.Paren():
            return _convert(node.this)
        case exp.Add():
            return total(_run_of(node))
        case exp.And() | exp.Or():
            return Apply(node.key, _run_of(node))
        case exp.Neg():
            return Apply("negate", [_convert(node.this)])
        case exp.Case():
            return _case(node)
        case exp.Binary() if type(node) in _BINARY:
            return Apply(_BINARY[type(node)], [_convert(node.this), _convert(node.expression)])
        case exp.Func() if type(node) in _FUNCTIONS:
            return Apply(_FUNCTIONS[type(node)], [_convert(arg) for arg in node.iter_expressions()])
        case exp.Anonymous() if fold(node.name) in FUNCTIONS:
            return Apply(fold(node.name), [_convert(arg) for arg in node.expressions])
    return _test(node)


def _run_of(node: exp.Expr) -> list[Node]:
    kind, operands = type(node), []
    while type(node) is kind:
        operands.append(node.expression)
        node = node.this
    return [_convert(each) for each in (node, *reversed(operands))]


def _case(node: exp.Case) -> Node:
    args: list[Node] = []
    source = _convert(node.this) if node.this else None
    for branch in node.args["ifs"]:
        test = _convert(branch.this)
        args += [Apply("=", [source, test]) if source else test, _convert(branch.args["true"])]
    default = node.args.get("default")
    return Apply("case", [*args, _convert(default) if default else Constant(None)])


def _test(node: exp.Expr, *, negated: bool = False) -> Node:
    match node:
        case exp.Not() if isinstance(node.this, exp.In | exp.Between):
            return _test(node.this, negated=True)
        case exp.Not():
            return Apply("not", [_convert(node.this)])
        case exp.In() if node.expressions:
            return among(_convert(node.this), map(_convert, node.expressions), negated=negated)
        case exp.Between() if not node.args.get("symmetric"):
            value, low, high = (_convert(node.args[key]) for key in ("this", "low", "high"))
            join, left, right = ("or", "<", ">") if negated else ("and", ">=", "<=")
            return Apply(join, [Apply(left, [value, low]), Apply(right, [value, high])])
        case exp.Is():
            negated = bool(node.args.get("negate"))
            return identity(_convert(node.this), _convert(node.expression), negated=negated)
    return _leaf(node)


def _leaf(node: exp.Expr) -> Node:
    match node:
        case exp.Literal():
            return Constant(node.this if node.is_string else to_number(node.this))
        case exp.Boolean():
            return Constant(node.this)
        case exp.Null():
            return Constant(None)
        case exp.Column(this=exp.Identifier()) if not node.table:
            return Name(node.name, quoted=node.this.quoted)
        case exp.Column() if fold(node.table) == "context" and not node.db and node.name[:1] != "_":
            return Name(CONTEXT + node.name)
        case exp.Column() | exp.Dot():
            raise Fault("unsupported", "Attribute access is not allowed, except context.NAME.")
    raise unsupported(node.sql(unsupported_level=sqlglot.ErrorLevel.IGNORE))
