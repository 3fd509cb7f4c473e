"""Writes a policy as a seed."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import count
from typing import Any

from formulas.compiling.outline.number_ranges import NumberRange
from formulas.compiling.outline.policy import (
    Award,
    CountTest,
    Is,
    Match,
    Policy,
    ScoreTest,
    Term,
    Value,
)
from formulas.compiling.outline.words import identifier, show

Step = dict[str, Any]

# A long sum is written in brackets of this many terms, to stay within the language's depth limit.
_TERMS_IN_A_ROW = 12


def write_seed(policy: Policy) -> dict[str, Any]:
    names = {*policy.terms, "N_INCIDENTS", "BASE_POINTS", "MODIFIER_POINTS"}
    counts = _counts(policy, names)
    compute = [
        _step(policy, "N_INCIDENTS", "count", _incidents(policy)),
        *(_score(policy, names) if policy.awards else ()),
        *counts.values(),
        _verdict(policy, counts),
    ]
    return {
        "task_name": policy.title,
        "filter": {"keywords": list(policy.keywords)},
        "extract": {"fields": [_field(term) for term in policy.terms.values()]},
        "compute": compute,
        "output": ["VERDICT", *["SCORE"] * bool(policy.awards), "N_INCIDENTS"],
    }


def _field(term: Term) -> dict[str, Any]:
    if not term.values:
        return {"name": term.name, "type": "bool", "description": term.description}
    values = {value: meaning or value for value, meaning in term.values.items()}
    return {"name": term.name, "type": "enum", "description": term.description, "values": values}


def _incidents(policy: Policy) -> Match:
    scale = [award for award in policy.awards if not award.is_modifier]
    if len({(award.fact[0], award.only) for award in scale}) != 1:
        filters = [award.only for award in policy.awards] or [policy.scope]
        return tuple(test for test in filters[0] if all(test in only for only in filters))
    return (*scale[0].only, Is(scale[0].fact[0], tuple(a.fact[1] for a in scale), scale[0].line))


def _score(policy: Policy, names: set[str]) -> list[Step]:
    scales: dict[tuple[str, Match], list[Award]] = {}
    for award in policy.awards:
        if not award.is_modifier:
            scales.setdefault((award.fact[0], award.only), []).append(award)
    bases = []
    for (term, only), awards in scales.items():
        arms = [f"WHEN {term} = {_literal(a.fact[1])} THEN {_literal(a.points)}" for a in awards]
        name = "BASE_POINTS" if len(scales) == 1 else _fresh(f"{term}_POINTS", names)
        bases.append(_sum(policy, name, f"CASE {' '.join(arms)} ELSE 0 END", only))
    modifiers = [
        _sum(
            policy,
            _fresh(f"{award.fact[0]}_POINTS", names),
            _literal(award.points),
            (Is(award.fact[0], (True,), award.line), *award.only),
        )
        for award in policy.awards
        if award.is_modifier
    ]
    parts = [_literal(policy.start)] * bool(policy.start) + [step["name"] for step in bases]
    steps = bases + modifiers
    if modifiers:
        total = _joined([step["name"] for step in modifiers], "+")
        steps.append({"name": "MODIFIER_POINTS", "op": "expr", "expr": total})
        parts.append("MODIFIER_POINTS")
    return [*steps, {"name": "SCORE", "op": "expr", "expr": _joined(parts, "+")}]


def _sum(policy: Policy, name: str, points: str, only: Match) -> Step:
    if len(policy.bands) > 1:
        newest, *older = policy.bands
        arms = [
            f"WHEN AGE_YEARS {'>=' if band.includes_start else '>'} {_literal(band.start)} "
            f"THEN {_literal(band.weight)}"
            for band in reversed(older)
        ]
        points = f"({points}) * (CASE {' '.join(arms)} ELSE {_literal(newest.weight)} END)"
    return _step(policy, name, "sum", only, expr=points)


def _counts(policy: Policy, names: set[str]) -> dict[CountTest, Step]:
    general = {test.term for test in policy.scope}
    counts = {}
    for test in policy.tests():
        if isinstance(test, CountTest) and test not in counts:
            own = [part for part in test.match if part.term not in general] or test.match
            words = [p.term if p.values == (True,) else " ".join(map(str, p.values)) for p in own]
            name = _fresh(identifier(f"N {' '.join(words)}"), names)
            match = tuple(sorted(test.match, key=lambda part: part.term in general))
            counts[test] = _step(policy, name, "count", match, within=test.within_years)
    return counts


def _verdict(policy: Policy, counts: dict[CountTest, Step]) -> Step:
    by_score = all(
        len(verdict.ways) == len(verdict.ways[0]) == 1 and isinstance(verdict.ways[0][0], ScoreTest)
        for verdict in policy.verdicts
    )
    rules: list[dict[str, str]] = []
    for verdict in policy.verdicts:
        for way in verdict.ways:
            measures = [counts[t]["name"] if isinstance(t, CountTest) else "SCORE" for t in way]
            when = " and ".join(
                _within("" if by_score else measure, test.span)
                for measure, test in zip(measures, way, strict=True)
            )
            rules.append({"when": when, "then": _literal(verdict.label)})
    rules.append({"else": _literal(policy.default.label)})
    source = {"source": "SCORE"} if by_score else {}
    return {"name": "VERDICT", "op": "case", **source, "rules": rules}


def _within(measure: str, span: NumberRange) -> str:
    return " and ".join(f"{measure} {s} {_literal(end)}".strip() for s, end in span.comparisons)


def _step(
    policy: Policy, name: str, op: str, match: Match, within: Fraction | None = None, **more: str
) -> Step:
    step: Step = {"name": name, "op": op, **more}
    plain = {t.term: t.values for t in match if not t.negated and len(t.values) <= _TERMS_IN_A_ROW}
    if len(plain) == len(match) and within is None:
        where = {
            term: found[0] if len(found) == 1 else list(found) for term, found in plain.items()
        }
        return step | {"where": where} if where else step
    tests = [_condition(policy, test) for test in match]
    tests += [] if within is None else [f"AGE_YEARS <= {_literal(within)}"]
    return step | {"where": " AND ".join(tests)}


def _condition(policy: Policy, test: Is) -> str:
    others = set(policy.terms[test.term].values).difference(test.values)
    if len(test.values) > _TERMS_IN_A_ROW > len(others):
        # Naming the few that are left keeps a long scale out of every modifier's filter.
        unlike = [f"{test.term} != {_literal(value)}" for value in sorted(others)]
        condition = " AND ".join(unlike) or f"{test.term} IS NOT NULL"
    elif len(test.values) > 1:
        condition = f"{test.term} IN ({', '.join(map(_literal, test.values))})"
    else:
        condition = f"{test.term} = {_literal(test.values[0])}"
    # Unlike !=, this lets through a row that leaves the field out.
    return f"CASE WHEN {condition} THEN FALSE ELSE TRUE END" if test.negated else condition


def _literal(value: Value | Fraction) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return (
        show(value)
        if Fraction(show(value)) == value
        else f"({value.numerator} / {value.denominator})"
    )


def _joined(parts: Sequence[str], sign: str) -> str:
    if len(parts) <= _TERMS_IN_A_ROW:
        return f" {sign} ".join(parts)
    groups = [parts[i : i + _TERMS_IN_A_ROW] for i in range(0, len(parts), _TERMS_IN_A_ROW)]
    return _joined([f"({_joined(group, sign)})" for group in groups], sign)


def _fresh(name: str, names: set[str]) -> str:
    tries = (f"{name}_{number}" if number > 1 else name for number in count(1))
    names.add(fresh := next(each for each in tries if each not in names))
    return fresh
