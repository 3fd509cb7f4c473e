"""Runs a seed's steps over grouped rows, exactly, and records how each value came about."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from formulas.language.findings import EvaluationError, Fault, InvalidRow
from formulas.language.row_reader import Groups
from formulas.language.steps import Computation
from formulas.language.tree import Apply, Type
from formulas.language.tree_to_function import Scope, to_function
from formulas.language.values import CONTEXT, Number, bounded, fold, plain


@dataclass(frozen=True)
class Contribution:
    row: int
    adds: int | float


@dataclass(frozen=True)
class Step:
    """One value of a trace: the names it read, and the rule or the rows that made it."""

    name: str
    op: str
    value: Any
    uses: list[str]
    rule: int | None
    rows: list[Contribution]

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Result:
    output: dict[str, Any]
    values: dict[str, Any]
    exact: dict[str, Any]
    verdict: Any
    trace: list[Step]


def read_context(context: Mapping[str, Any] | None, names: Iterable[str]) -> dict[str, Any]:
    """The named attributes, as expressions see them. A blank one is null."""
    if not isinstance(context, Mapping | None):
        raise InvalidRow({"context": "The context must be a JSON object."})
    given = {fold(str(key)): value for key, value in (context or {}).items() if value != ""}
    return {CONTEXT + name: given.get(name) for name in names}


def run(
    steps: Sequence[Computation],
    known: Scope,
    groups: Groups,
    path: str = "rows",
    trace: list[Step] | None = None,
) -> dict[str, Any]:
    """`known`, and the value of every step that isn't in it."""
    values = dict(known)
    for step in steps:
        if step.name in values:
            continue
        terms = _terms(step, values, groups, path) if step.per_row else {}
        try:
            if step.per_row:
                value = sum(term * groups.counts[key] for key, term in terms.items())
            else:
                value = step.function(values)
            is_number = step.tree.type is Type.NUMBER and value is not None
            values[step.name] = bounded(value) if is_number else value
        except Fault as fault:
            raise failure(step, fault, values) from None
        if trace is not None:
            trace.append(_traced(step, values, terms, groups))
    return values


def term_of(step: Computation, scope: Scope) -> Number:
    term: Number | None = step.function(scope)
    if term is None:
        raise Fault("null_value", "There is no number to add: a value or an ELSE is missing.")
    return term


def failure(step: Computation, fault: Fault, scope: Scope, row: str = "") -> EvaluationError:
    message = f"{step.name} can't be computed{f' for {row}' if row else ''}. {fault.message}"
    nulls = [name for name in step.uses if scope[name] is None]
    if fault.code == "null_value" and nulls:
        message += f" Null here: {', '.join(nulls)}."
    return EvaluationError({step.path: message})


def _terms(step: Computation, values: Scope, groups: Groups, path: str) -> dict[Any, Number]:
    shared = {name: values[name] for name in step.uses if name in values}
    terms = {}
    for key, row in groups.scopes.items():
        scope = row | shared if shared else row
        try:
            if term := term_of(step, scope):
                terms[key] = term
        except Fault as fault:
            index = next(index for index, each in enumerate(groups.keys()) if each == key)
            raise failure(step, fault, scope, f"{path}[{index}]") from None
    return terms


def _traced(step: Computation, values: Scope, terms: dict[Any, Number], groups: Groups) -> Step:
    rule, rows = None, []
    if terms:
        adds = {key: plain(term) for key, term in terms.items()}
        rows = [Contribution(i, adds[key]) for i, key in enumerate(groups.keys()) if key in adds]
    elif step.op == "case" and not step.per_row and isinstance(step.tree, Apply):
        tests = step.tree.args[:-1:2]
        rule = next((i for i, test in enumerate(tests) if to_function(test)(values)), len(tests))
    return Step(step.name, step.op, plain(values[step.name]), list(step.uses), rule, rows)
