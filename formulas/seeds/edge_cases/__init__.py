"""Made-up cases at the edges of a seed's rules, in plain words, for a person to agree with."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from hashlib import sha256
from typing import Any

from dateutil.relativedelta import relativedelta

from formulas.language import AGE_YEARS, REVIEW_DATE, Formula
from formulas.seeds.edge_cases.inputs import DAYS
from formulas.seeds.edge_cases.search import Pair, Search, Subject
from formulas.seeds.plain_english import (
    counted,
    name_in_words,
    node_in_words,
    value_in_words,
)

MOST_EDGES = 24
MAX_NAME_CHARS = 200


@dataclass(frozen=True)
class Case:
    lines: list[str]
    rows: list[dict[str, Any]]
    context: dict[str, Any]
    as_of: date
    verdict: str
    output: dict[str, Any]

    @property
    def words(self) -> str:
        return "; ".join(self.lines)

    @property
    def key(self) -> str:
        return sha256(self.words.encode()).hexdigest()[:12]

    @property
    def name(self) -> str:
        """Its name as an example, by which a later version finds the same case."""
        fits = len(self.words) <= MAX_NAME_CHARS
        return self.words if fits else f"{self.words[: MAX_NAME_CHARS - 14]}… {self.key}"


@dataclass(frozen=True)
class Edge:
    rule: str
    cases: list[Case]


@dataclass
class EdgeCases:
    edges: list[Edge] = field(default_factory=list)
    untried: list[str] = field(default_factory=list)
    """The rules for which there is no case: none was found, or there are too many."""


def edge_cases(formula: Formula, as_of: date) -> EdgeCases:
    """The same seed and day always give the same cases."""
    search, found = Search(formula, as_of), EdgeCases()
    shown: set[frozenset[Subject]] = set()

    def show(rule: str, pair: Pair | None) -> bool:
        if pair and frozenset(pair) not in shown:
            shown.add(frozenset(pair))
            found.edges.append(Edge(rule, [_case(search, each, as_of) for each in pair]))
        return pair is not None

    def has_room() -> bool:
        return len(found.edges) < MOST_EDGES

    # "At least 8" in one rule and "below 8" in the next are one edge.
    is_shown: dict[frozenset[str], tuple[str, bool]] = {}
    for step, test in search.thresholds():
        rule, edge = node_in_words(test), frozenset(map(node_in_words, test.args))
        has_cases = has_room() and show(rule, search.around_threshold(step, test))
        if has_cases or edge not in is_shown:
            is_shown[edge] = rule, has_cases
    found.untried += [rule for rule, has_cases in is_shown.values() if not has_cases]
    dated = {DAYS} if {AGE_YEARS, REVIEW_DATE} & search.deciding else set()
    names = [name for name in search.inputs.options if name in search.deciding | dated]
    for name in sorted(names, key=lambda name: name != DAYS):
        title, reached = "age" if name == DAYS else name_in_words(name), []
        for one, other in search.inputs.edges(name):
            sides = (_age(v, as_of) if name == DAYS else _value(v) for v in (one, other))
            rule = f"{title}: {' or '.join(sides)}"
            reached.append(has_room() and show(rule, search.around_value(name, one, other)))
            # Two of a field's values may well be worth the same. Two sides of an age are not.
            if not reached[-1] and (name == DAYS or not has_room()):
                found.untried.append(rule)
        if not any(reached) and name != DAYS and has_room():
            found.untried.append(title)
    return found


def _case(search: Search, subject: Subject, as_of: date) -> Case:
    result = search.result(subject)
    assert result is not None
    lines = list(_lines(search, subject, as_of))
    return Case(lines, *search.written(subject), as_of, str(result.verdict), result.output)


def _lines(search: Search, subject: Subject, as_of: date) -> Iterator[str]:
    if not subject.rows:
        yield "No relevant document"
    for values, count in subject.rows:
        row = dict(zip(search.inputs.of_row, values, strict=True))
        age = f", {_age(row.pop(DAYS), as_of)}" if DAYS in row else ""
        facts = ", ".join(
            name_in_words(name) + ("" if value is True else f" {_value(value)}")
            for name, value in row.items()
            if value is not False
        )
        yield f"{counted(count, 'document')}{age}{f': {facts}' if facts else ''}"
    for name, value in zip(search.inputs.of_subject, subject.attributes, strict=True):
        yield f"{name_in_words(name)} is {_value(value)}"


def _value(value: Any) -> str:
    return f"“{value}”" if isinstance(value, str) else value_in_words(value)


def _age(days: int, as_of: date) -> str:
    day = date.fromordinal(as_of.toordinal() - days)
    years = relativedelta(as_of, day).years
    rest = (as_of - relativedelta(years=years) - day).days
    parts = [counted(n, unit) for n, unit in ((years, "year"), (rest, "day")) if n]
    return f"{' and '.join(parts)} old" if parts else "written today"
