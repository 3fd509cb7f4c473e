"""Feeds made-up expressions to the seed language. Anything but a result or a refusal is a bug."""

import json
from contextlib import suppress
from datetime import date
from typing import Any

from hypothesis import strategies as st

from formulas.language import load
from holistic.errors import Invalid

_ATOMS = """N X FLAG KIND NOTE AGE_YEARS REVIEW_DATE TOTAL context.team 'a' "b" '' '2026-01-31' 0 1
2.5 -3 1e99 1e400 0x1F 1_0 1j NULL None TRUE () [] * ... b'a' f'{N}' '\\d' @x :x ? é"""
_FORMS = """{}+{}|{} - {}|{}*{}|{}/{}|{}//{}|{} % {}|{}**{}|-{}|({})|{} = {}|{} != {}|{} < {}
|{} >= {}|{} and {}|{} OR {}|NOT {}|{} IN ({}, {})|{} not in {}|{} IS {}|{} IS NOT {}|{} LIKE {}
|{} BETWEEN {} AND {}|{} if {} else {}|CASE WHEN {} THEN {} END|CASE {} WHEN {} THEN {} ELSE {} END
|min({}, {})|MAX({})|abs({})|round({}, {})|len({})|COALESCE({}, {})|POWER({})|IF({}, {}, {})
|CAST({} AS {})|{}.{}|{}[{}]|{} {}|>= {}|INTERVAL {} {}|namespace.get({}, {})|DATE_ADD({}, {})"""
_FIELDS = [
    {"name": "N", "type": "int"},
    {"name": "X", "type": "float"},
    {"name": "FLAG", "type": "bool"},
    {"name": "KIND", "type": "enum", "values": {"a": "", "b": ""}},
    {"name": "NOTE", "type": "string"},
]
_ROW = {"N": 0, "X": -2.5, "FLAG": True, "KIND": "a", "NOTE": "1", "REVIEW_DATE": "2024-02-29"}
_TODAY = date(2027, 3, 1)

expressions = st.recursive(
    st.sampled_from(_ATOMS.split()) | st.text(max_size=3),
    lambda inner: st.builds(
        str.format, st.sampled_from(_FORMS.split("|")), inner, inner, inner, inner
    ),
    max_leaves=16,
)


def _steps(text: str) -> list[dict[str, Any]]:
    """Each place in which a seed can hold an expression."""
    return [
        {"op": "sum", "expr": text},
        {"op": "count", "where": text},
        {"op": "count", "where": {"N": text}},
        {"op": "expr", "expr": text},
        {"op": "case", "source": "TOTAL", "rules": [{"when": text, "then": "Yes"}]},
        {"op": "case", "source": text, "rules": [{"when": "> 1", "then": text}, {"else": 0}]},
    ]


def try_everywhere(text: str) -> None:
    for step in _steps(text):
        compute = [{"name": "TOTAL", "op": "sum", "expr": "N"}, {"name": "VERDICT", **step}]
        seed = {"filter": {}, "extract": {"fields": _FIELDS}, "compute": compute}
        with suppress(Invalid):
            formula = load(seed | {"output": ["VERDICT"]})
            json.dumps([warning.as_dict() for warning in formula.warnings])
            formula.tally([_TODAY, None], context={"team": "2"}, as_of=_TODAY).outlook()
            result = formula.evaluate([_ROW], context={"team": "2"}, as_of=_TODAY, trace=True)
            json.dumps(result.values, allow_nan=False)
