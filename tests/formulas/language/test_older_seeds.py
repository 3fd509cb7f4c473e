"""A seed as older tools wrote it: quoted labels, long CASE sums and a free-text field."""

import pytest

from formulas.language import load
from tests.formulas.language.seeds import case, count, expr, total


def choice(name, *labels):
    return {"name": name, "type": "enum", "values": dict.fromkeys(labels, "")}


FIRSTHAND = {"ACCOUNT_TYPE": "Firsthand"}
BASE = (
    "CASE WHEN INCIDENT_SEVERITY = 'Severe incident' THEN 15 "
    "WHEN INCIDENT_SEVERITY = 'Moderate incident' THEN 5 "
    "WHEN INCIDENT_SEVERITY = 'Mild incident' THEN 2 ELSE 0 END"
)
MODIFIERS = (
    "CASE WHEN ASSURANCE_OF_SAFETY = 'given' THEN 5 ELSE 0 END"
    " + CASE WHEN STAFF_RESPONSE = 'dismissive' THEN 3 ELSE 0 END"
)
ALLERGY = {
    "task_name": "Allergy safety",
    "filter": {"keywords": ["allergy", "allergic", "anaphylaxis", "EpiPen"]},
    "extract": {
        "fields": [
            choice("ACCOUNT_TYPE", "Firsthand", "Secondhand", "Hypothetical"),
            choice("INCIDENT_SEVERITY", "Mild incident", "Moderate incident", "Severe incident"),
            {"name": "SPECIFIC_INCIDENT", "type": "string"},
            choice("ASSURANCE_OF_SAFETY", "given", "none"),
            choice("STAFF_RESPONSE", "dismissive", "helpful"),
        ]
    },
    "compute": [
        count(FIRSTHAND, "N_INCIDENTS"),
        total(BASE, "BASE_POINTS", where=FIRSTHAND),
        total(MODIFIERS, "MODIFIER_POINTS", where=FIRSTHAND),
        expr("BASE_POINTS + MODIFIER_POINTS", "SCORE"),
        case("SCORE", (">= 8", "'Critical Risk'"), (">= 4", "'High Risk'"), "'Low Risk'"),
    ],
    "output": ["VERDICT", "SCORE", "N_INCIDENTS"],
}
MILD = FIRSTHAND | {"INCIDENT_SEVERITY": "Mild incident", "SPECIFIC_INCIDENT": "An itch"}
HEARSAY = {"ACCOUNT_TYPE": "Secondhand", "INCIDENT_SEVERITY": "Severe incident"}
MISHANDLED = MILD | {"ASSURANCE_OF_SAFETY": "given", "STAFF_RESPONSE": "dismissive"}


@pytest.mark.parametrize(
    ("rows", "output"),
    [
        ([MILD, HEARSAY], ["Low Risk", 2, 1]),
        ([MILD, MILD], ["High Risk", 4, 2]),
        ([MISHANDLED], ["Critical Risk", 10, 1]),
    ],
)
def test_the_allergy_seed_runs(rows, output):
    assert list(load(ALLERGY).evaluate(rows).output.values()) == output
