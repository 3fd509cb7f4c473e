"""Writes a policy as a seed."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from formulas.compiling.policy.number_ranges import NumberRange
from formulas.compiling.policy.parts import (
    Aged,
    Award,
    Band,
    Clause,
    CountTest,
    Is,
    Match,
    Not,
    Policy,
    ScoreTest,
    Term,
    Value,
    any_of,
    leaves,
)
from formulas.compiling.policy.terms import unused_name
from formulas.compiling.policy.words import identifier, show

Step = dict[str, Any]

# A long sum is written in brackets of this many terms, to stay within the language's depth limit.
_TERMS_IN_A_ROW = 12


def write_seed(policy: Policy) -> dict[str, Any]:
    names = {*policy.terms, "N_INCIDENTS", "BASE_POINTS", "MODIFIER_POINTS"}
    counts = _counts(policy, names)
    compute = [
        _step(policy, "N_INCIDENTS", "count", _incidents(policy)),
        *(counts[band.dropped_if] for band in policy.bands if band.dropped_if),
        *(_score(policy, counts, names) if policy.awards else ()),
        *(step for test, step in counts.items() if all(test != b.dropped_if for b in policy.bands)),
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
        filters = [award.only for award in policy.awards] or [()]
        shared = tuple(test for test in filters[0] if all(test in only for only in filters))
        flags = [(Is(award.fact[0]),) for award in policy.awards if award.is_base]
        return shared + (any_of(flags) if len(flags) > 1 and not scale else ())
    return (*scale[0].only, Is(scale[0].fact[0], tuple(dict.fromkeys(a.fact[1] for a in scale))))


def _score(policy: Policy, counts: dict[CountTest, Step], names: set[str]) -> list[Step]:
    scales: dict[tuple[str, Match], list[Award]] = {}
    for award in policy.awards:
        if not award.is_modifier:
            scales.setdefault((award.fact[0], award.only), []).append(award)
    sums = [(term, _scale(awards), only) for (term, only), awards in scales.items()]
    flags = [award for award in policy.awards if award.is_modifier]
    sums += [(a.fact[0], _literal(a.points), (Is(a.fact[0]), *a.only)) for a in flags]
    steps: list[dict[str, Any]] = []
    for term, points, only in sums:
        is_base = len(scales) == 1 and not steps
        name = "BASE_POINTS" if is_base else _fresh(f"{term}_POINTS", names)
        steps.append(_step(policy, name, "sum", only, expr=_weighted(policy, points)))
    parts = [_literal(policy.start)] * bool(policy.start) + [step["name"] for step in steps]
    if flags:
        total = _joined(parts[-len(flags) :], "+")
        steps.append({"name": "MODIFIER_POINTS", "op": "expr", "expr": total})
        parts[-len(flags) :] = ["MODIFIER_POINTS"]
    score = _joined(parts, "+")
    for place, band in enumerate(policy.bands):
        if test := band.dropped_if:
            # Taken off afterwards: a sum that used a count could not be decided early.
            each = [f"(CASE WHEN {_all(policy, only)} THEN {n} ELSE 0 END)" for _, n, only in sums]
            older = [Not((Aged(_from(b)),)) for b in policy.bands[place + 1 :]]
            ages: Match = (Aged(_from(band)), *older)
            name, points = _fresh("OLD_POINTS", names), _weighted(policy, _joined(each, "+"))
            steps.append(_step(policy, name, "sum", ages, expr=points))
            score += (
                f" - (CASE WHEN {_within(counts[test]['name'], test.span)} THEN {name} ELSE 0 END)"
            )
    for function, end in (("max", policy.limits.low), ("min", policy.limits.high)):
        score = score if end is None else f"{function}({score}, {_literal(end)})"
    return [*steps, {"name": "SCORE", "op": "expr", "expr": score}]


def _scale(awards: list[Award]) -> str:
    worth: dict[Value, Fraction] = {}
    for award in awards:
        worth[award.fact[1]] = worth.get(award.fact[1], 0) + award.points
    arms = [
        f"WHEN {awards[0].fact[0]} = {_literal(v)} THEN {_literal(n)}" for v, n in worth.items()
    ]
    return f"CASE {' '.join(arms)} ELSE 0 END"


def _from(band: Band) -> NumberRange:
    return NumberRange(band.start, low_open=not band.includes_start)


def _weighted(policy: Policy, points: str) -> str:
    def weight(band: Band) -> str:
        usual = _literal(band.weight)
        return (
            f"(CASE WHEN {_all(policy, band.spared)} THEN 1 ELSE {usual} END)"
            if band.spared
            else usual
        )

    if len(policy.bands) < 2:
        return points
    newest, *older = policy.bands
    arms = [f"WHEN {_within('AGE_YEARS', _from(band))} THEN {weight(band)}" for band in older[::-1]]
    return f"({points}) * (CASE {' '.join(arms)} ELSE {weight(newest)} END)"


def _counts(policy: Policy, names: set[str]) -> dict[CountTest, Step]:
    counts = {}
    for test in dict.fromkeys(policy.counts()):
        own = [part for part in leaves(test.match) if isinstance(part, Is)]
        words = [p.term if p.values == (True,) else " ".join(map(str, p.values)) for p in own]
        name = _fresh(identifier(f"N {' '.join(words) or 'documents'}"), names)
        counts[test] = _step(policy, name, "count", test.match)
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


def _step(policy: Policy, name: str, op: str, own: Match, **more: str) -> Step:
    step: Step = {"name": name, "op": op, **more}
    match = tuple(dict.fromkeys(own + policy.scope))
    plain = {
        test.term: test.values[0] if len(test.values) == 1 else list(test.values)
        for test in match
        if isinstance(test, Is) and not test.negated and len(test.values) <= _TERMS_IN_A_ROW
    }
    where = plain if len(plain) == len(match) else _all(policy, match)
    return step | {"where": where} if where else step


def _all(policy: Policy, match: Match) -> str:
    return _joined([_condition(policy, clause) for clause in match], "AND") or "TRUE"


def _condition(policy: Policy, test: Clause) -> str:
    if isinstance(test, Aged):
        return _within("AGE_YEARS", test.span).replace(" and ", " AND ")
    if isinstance(test, Not):
        return _unless(_all(policy, test.match))
    others = set(policy.terms[test.term].values).difference(test.values)
    if len(test.values) > _TERMS_IN_A_ROW > len(others):
        # Naming the few that are left keeps a long scale out of every modifier's filter.
        unlike = [f"{test.term} != {_literal(value)}" for value in sorted(others)]
        condition = " AND ".join(unlike) or f"{test.term} IS NOT NULL"
    elif len(test.values) > 1:
        condition = f"{test.term} IN ({', '.join(map(_literal, test.values))})"
    else:
        condition = f"{test.term} = {_literal(test.values[0])}"
    return _unless(condition) if test.negated else condition


def _unless(condition: str) -> str:
    """Unlike !=, this lets through a row that leaves the field out."""
    return f"CASE WHEN {condition} THEN FALSE ELSE TRUE END"


def _literal(value: Value | Fraction) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    if Fraction(show(value)) == value:
        return show(value)
    # An age is easier to read as 90 / 365 than as 18 / 73.
    parts = next((n for n in (365, 12) if n % value.denominator == 0), value.denominator)
    return f"({value * parts} / {parts})"


def _joined(parts: Sequence[str], sign: str) -> str:
    if len(parts) <= _TERMS_IN_A_ROW:
        return f" {sign} ".join(parts)
    groups = [parts[i : i + _TERMS_IN_A_ROW] for i in range(0, len(parts), _TERMS_IN_A_ROW)]
    return _joined([f"({_joined(group, sign)})" for group in groups], sign)


def _fresh(name: str, names: set[str]) -> str:
    names.add(fresh := unused_name(name, names))
    return fresh
