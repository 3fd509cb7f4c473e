"""Compiles each entry of `compute`, whatever its `op`, into one typed tree."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from formulas.language.conditions import Conditions, unquote
from formulas.language.findings import Fault, Finding, located, shown
from formulas.language.parsing import parse
from formulas.language.schema import Case, Count, Expr, Lookup, Operation, Seed, SeedField, Sum
from formulas.language.tree import Apply, Constant, Name, Node, Type, names_in, outcomes
from formulas.language.tree_to_function import Function, to_function
from formulas.language.type_check import Binder, Symbol, constant, convert
from formulas.language.values import AGE_YEARS, CONTEXT, REVIEW_DATE, fold, to_number

_FIELD_TYPES = {"int": Type.NUMBER, "float": Type.NUMBER, "bool": Type.FLAG}
_RESERVED = {"true", "false", "null", "none", "context", "and", "or", "not"}


@dataclass(frozen=True)
class Computation:
    """A step. If `per_row`, its tree is what one row adds; otherwise it is the value itself."""

    name: str
    op: str
    path: str
    tree: Node
    per_row: bool

    @cached_property
    def function(self) -> Function:
        return to_function(self.tree)

    @cached_property
    def uses(self) -> list[str]:
        return list(dict.fromkeys(names_in(self.tree)))

    @cached_property
    def labels(self) -> list[Any] | None:
        """Every value it can take, if they are all written out."""
        leaves = [leaf for leaf in outcomes(self.tree) if leaf.type is not Type.NULL]
        values = [leaf.value for leaf in leaves if isinstance(leaf, Constant)]
        return None if self.per_row or len(values) < len(leaves) else list(dict.fromkeys(values))


class StepCompiler:
    """Compiles a seed's steps in order, and collects an error for each one that is faulty."""

    def __init__(self, seed: Seed) -> None:
        self.errors: list[Finding] = []
        self.steps: list[Computation] = []
        self.computed: dict[str, Symbol] = {}
        self._row = {
            fold(REVIEW_DATE): Symbol(REVIEW_DATE, Type.DATE),
            fold(AGE_YEARS): Symbol(AGE_YEARS, Type.NUMBER),
        }
        for index, field in enumerate(seed.extract.fields):
            self._declare(_field_symbol(field), self._row, f"extract.fields[{index}].name")
        hidden = {fold(step.name): "is not computed yet at this step." for step in seed.compute}
        hidden |= dict.fromkeys(self._row, "belongs to a row. Count or sum it in a step first.")
        self._everything = dict(self._row)
        self._rows = Binder(self._everything, hidden)
        self._subject = Binder(self.computed, hidden)
        self._conditions = Conditions({k: set(s.labels or ()) for k, s in self._row.items()})
        for index, step in enumerate(seed.compute):
            self._add(step, f"compute[{index}]")
            if self.outsized:
                break

    @property
    def outsized(self) -> bool:
        return bool(self.errors) and self.errors[-1].code == "too_large"

    def _declare(self, symbol: Symbol, scope: dict[str, Symbol], path: str) -> None:
        key = fold(symbol.name)
        if key in self._row or key in self.computed or key in _RESERVED:
            message = f"The name {symbol.name} is already taken."
            self.errors.append(Finding("error", "duplicate_name", path, message))
        scope.setdefault(key, symbol)

    def _add(self, step: Operation, path: str) -> None:
        # A faulty step is left with an open type, so that later steps aren't blamed for it.
        symbol = Symbol(step.name, Type.OPEN)
        try:
            with located(path):
                done = Computation(step.name, step.op, path, *self._compile(step, path))
        except Fault as fault:
            self.errors.append(fault.finding())
        else:
            self.steps.append(done)
            texts = (done.labels or ()) if done.tree.type is Type.TEXT else ()
            symbol = Symbol(step.name, done.tree.type, {fold(text): text for text in texts} or None)
        self._declare(symbol, self.computed, f"{path}.name")
        self._everything.setdefault(fold(step.name), symbol)
        self._conditions.labels.setdefault(fold(step.name), set(symbol.labels or ()))

    def _compile(self, step: Operation, path: str) -> tuple[Node, bool]:
        match step:
            case Count():
                return self._filtered(constant(1), step.where, path), True
            case Sum():
                with located(f"{path}.expr"):
                    term = self._rows.bind(parse(step.expr), Type.NUMBER)
                return self._filtered(term, step.where, path), True
            case Expr():
                with located(f"{path}.expr"):
                    return self._subject.bind(parse(step.expr)), False
            case Lookup():
                return self._lookup(step, path), False
            case Case():
                return self._case(step, path)

    def _filtered(self, term: Node, where: Any, path: str) -> Node:
        if where in (None, "", {}):
            return term
        with located(f"{path}.where"):
            test = self._rows.bind(self._conditions.where(where), Type.FLAG)
        return Apply("case", [test, term, constant(0)], Type.NUMBER)

    def _lookup(self, step: Lookup, path: str) -> Node:
        with located(f"{path}.source"):
            if not fold(step.source).startswith(CONTEXT):
                raise Fault("unknown_name", "A lookup reads an attribute: write context.NAME.")
        with located(f"{path}.table"):
            table = {key: to_number(value) for key, value in step.table.items()}
            if not all(map(fold, table)):
                raise Fault("wrong_shape", "A blank key would match every subject.")
        args: list[Node] = []
        for key in sorted(table, key=table.__getitem__, reverse=True):
            args += [Apply("contains", [Name(step.source), Constant(key)]), Constant(table[key])]
        with located(f"{path}.default"):
            return self._subject.bind(Apply("case", [*args, Constant(to_number(step.default))]))

    def _case(self, step: Case, path: str) -> tuple[Node, bool]:
        with located(f"{path}.source"):
            source = _source(step.source)
            per_row = source is not None and any(fold(n) in self._row for n in names_in(source))
            binder = self._rows if per_row else self._subject
            sources = [] if source is None else [binder.bind(source)]
        with located(f"{path}.where"):
            if step.where and not per_row:
                raise Fault("wrong_shape", "Only a case over an extraction field takes a where.")
        args: list[Node] = []
        for index, rule in enumerate(step.rules):
            place, key = f"{path}.rules[{index}]", "else" if rule.when is None else "then"
            with located(place):
                if rule.when is None and index < len(step.rules) - 1:
                    raise Fault("wrong_shape", '"else" must be the last rule.')
            with located(f"{place}.when"):
                if rule.when is not None:
                    args.append(binder.bind(self._conditions.when(source, rule.when), Type.FLAG))
            with located(f"{place}.{key}"):
                value = _result(rule.otherwise if rule.when is None else rule.then, binder)
                args.append(convert(value, Type.NUMBER) if per_row else value)
        if len(args) % 2 == 0:
            args.append(constant(0) if per_row else Apply("gap", sources, Type.NULL))
        with located(f"{path}.rules"):
            tree = binder.apply("case", args)
        return self._filtered(tree, step.where if per_row else None, path), per_row


def _field_symbol(field: SeedField) -> Symbol:
    labels = {fold(label): label for label in field.values} if field.type == "enum" else None
    return Symbol(field.name, _FIELD_TYPES.get(field.type, Type.TEXT), labels)


def _source(text: str) -> Node | None:
    if not text.strip():
        return None
    return Name(text) if text.strip().isidentifier() else parse(text)


def _result(then: Any, binder: Binder) -> Node:
    """A rule's value. Bare text is a label, unless it is arithmetic on names as they're spelt."""
    if isinstance(then, list | dict):
        raise Fault("wrong_shape", f"{shown(then)} is neither a label nor a number.")
    if not isinstance(then, str):
        return constant(then if isinstance(then, bool) else to_number(then))
    if unquote(then) != then.strip():
        return constant(unquote(then))
    try:
        written = parse(then)
        bound = binder.bind(written)
    except Fault:
        return constant(then.strip())
    names = names_in(written)
    is_arithmetic = names == names_in(bound) and (names or _is_number(then))
    return bound if is_arithmetic and bound.type is not Type.NULL else constant(then.strip())


def _is_number(text: str) -> bool:
    try:
        to_number(text)
    except Fault:
        return False
    return True
