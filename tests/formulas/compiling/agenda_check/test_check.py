import json

import pytest

from benchmarks import mutants
from formulas.compiling.agenda_check import check_against_agenda
from formulas.compiling.outline import compile_outline
from formulas.language import load
from tests.formulas.compiling.agenda_check import long_agendas
from tests.formulas.compiling.outline.samples import AGENDAS, NAMES

AGENDA = """# Parcel trouble
### Witness
- **Recipient**: the parcel was theirs
- **Neighbour**: it was someone else's

For each recipient report, assign points based on damage:
- Light damage: 2 points
- Heavy damage: 6 points

Modifiers:
- Rude courier (the courier was rude): +3 points
- Fragile goods (glass or china): +1 point

## Verdicts
- Replace carrier if score >= 12
- Warn carrier if score >= 5
- No action otherwise
"""
MINE = {"WHO": "recipient"}
DAMAGED = {"STATE": ["Light", "Heavy"]}
# Written as someone else would: other names, enums for flags, thresholds from the bottom up.
SEED = {
    "filter": {"keywords": []},
    "extract": {
        "fields": [
            {"name": "WHO", "type": "enum", "values": {"recipient": "", "third_party": ""}},
            {"name": "STATE", "type": "enum", "values": {"none": "", "Light": "", "Heavy": ""}},
            {"name": "COURIER", "type": "enum", "values": {"not_rude": "", "rude": ""}},
            {"name": "GOODS", "type": "enum", "values": {"other": "", "glass": "", "china": ""}},
        ]
    },
    "compute": [
        {
            "name": "BASE",
            "op": "sum",
            "where": MINE,
            "expr": "6 if STATE == 'Heavy' else 2 if STATE == 'Light' else 0",
        },
        {"name": "RUDE", "op": "sum", "where": MINE | {"COURIER": "rude"} | DAMAGED, "expr": "3"},
        {"name": "FRAGILE", "op": "count", "where": MINE | {"GOODS": ["glass", "china"]} | DAMAGED},
        {"name": "SCORE", "op": "expr", "expr": "BASE + RUDE + FRAGILE"},
        {
            "name": "VERDICT",
            "op": "case",
            "source": "SCORE",
            "rules": [
                {"when": "< 5", "then": "No action"},
                {"when": "< 12", "then": "Warn carrier"},
                {"else": "Replace carrier"},
            ],
        },
    ],
    "output": ["VERDICT", "SCORE"],
}


def edited(*swaps, seed=SEED):
    text = json.dumps(seed)
    for old, new in swaps:
        assert old in text
        text = text.replace(old, new)
    return json.loads(text)


def with_field(field):
    return '"fields": [', f'"fields": [{json.dumps(field)}, '


def check(seed, agenda=AGENDA):
    return check_against_agenda(load(seed), agenda)


def summary(seed, agenda=AGENDA):
    return [(f.severity, f.code, f.path) for f in check(seed, agenda)]


def test_a_seed_is_judged_by_what_it_does():
    assert check(SEED) == []


@pytest.mark.parametrize("name", NAMES)
def test_a_compiled_seed_passes_with_nothing_unverified(name):
    assert check(compile_outline(AGENDAS[name]).seed, AGENDAS[name]) == []


@pytest.mark.parametrize(
    ("swap", "code", "path", "example"),
    [
        (
            ('"WHO": "recipient", "COURIER"', '"COURIER"'),
            "excluded_rows_count",
            "compute[1]",
            "WHO = 'third_party', STATE = 'Light', COURIER = 'rude' scores 3, but should score 0.",
        ),
        (("6 if", "7 if"), "wrong_points", "compute[0]", "'Heavy' scores 7, but should score 6."),
        (
            ('["glass", "china"]', '"glass"'),
            "wrong_points",
            "compute[2]",
            "'china' scores 2, but should score 3.",
        ),
        (
            ("< 12", "<= 12"),
            "wrong_verdict",
            "compute[4]",
            "(score 12) should give 'Replace carrier', but the seed gives 'Warn carrier'.",
        ),
        (
            ("< 5", "< 4"),
            "wrong_verdict",
            "compute[4]",
            "(score 4) should give 'No action', but the seed gives 'Warn carrier'.",
        ),
        (
            ("BASE + RUDE + FRAGILE", "min(BASE, 12) + RUDE + FRAGILE"),
            "wrong_points",
            "compute[3]",
            "The score is the sum of every row's points.",
        ),
        (
            ('{"else": ', '{"when": "> 12", "then": '),
            "fails_on_probe",
            "compute[4]",
            "The seed fails on 2 rows",
        ),
    ],
)
def test_an_error_names_the_real_fault_and_gives_an_example(swap, code, path, example):
    [finding] = check(edited(swap))
    assert (finding.severity, finding.code, finding.path[:10]) == ("error", code, path)
    assert example in finding.message


def test_a_modifier_on_a_row_with_no_points_is_only_a_warning():
    seed = edited((', "STATE": ["Light", "Heavy"]', ""))
    assert summary(seed) == [("warning", "modifier_without_base", "compute[1]")]


def test_the_labels_must_be_the_agendas():
    assert summary(edited(("No action", "Fine"))) == [
        ("error", "unknown_verdict", "compute[4]"),
        ("error", "missing_verdict", "compute[4]"),
    ]


def test_points_may_not_hang_on_free_text():
    seed = edited(
        with_field({"name": "NOTE", "type": "string"}), ('"COURIER": "rude"', '"NOTE": "Rude"')
    )
    assert summary(seed)[0] == ("error", "free_text_decides", "compute[1]")


def test_what_cannot_be_paired_is_unverified_but_what_cannot_be_there_is_missing():
    opaque = edited(("GOODS", "X"), ("glass", "a"), ("china", "b"))
    assert summary(opaque) == [("warning", "unverified", "extract.fields")]
    opaque["extract"]["fields"].pop()
    del opaque["compute"][2]
    assert summary(edited((" + FRAGILE", ""), seed=opaque)) == [
        ("error", "missing_points", "extract.fields")
    ]


def test_a_filter_that_the_agenda_lacks_does_not_hide_or_cause_errors():
    seed = edited(
        with_field({"name": "ON_TOPIC", "type": "bool"}),
        ('"WHO": "recipient"', '"WHO": "recipient", "ON_TOPIC": true'),
    )
    assert summary(seed) == [("warning", "unverified", "extract.fields")]
    assert summary(edited(("6 if", "5 if"), seed=seed))[0] == (
        "error",
        "wrong_points",
        "compute[0]",
    )


def test_a_seed_with_no_field_for_excluded_rows_is_refused():
    seed = edited(('"WHO": "recipient", ', ""), ('{"WHO": "recipient"}', "null"))
    del seed["extract"]["fields"][0]
    assert summary(seed) == [("error", "excluded_rows_count", "extract.fields")]


def test_another_fair_reading_of_a_vague_number_is_only_a_warning():
    seed = compile_outline(AGENDAS["site"]).seed
    found = [
        summary(edited(("HELMETS >= 3", f"HELMETS >= {n}"), seed=seed), AGENDAS["site"])
        for n in (4, 50)
    ]
    assert [[row[:2] for row in rows] for rows in found] == [
        [("warning", "wrong_verdict")],
        [("error", "wrong_verdict")],
    ]


def test_prose_has_its_labels_and_numbers_compared():
    prose = (
        "Light damage is worth two points, heavy damage 6 and rudeness 3. From 5 points, warn "
        "carrier; from 15, replace carrier. Below that, nothing."
    )
    assert [(f.code, f.message.rpartition(": ")[2][:48]) for f in check(SEED, prose)] == [
        ("unknown_verdict", "The seed gives the verdict 'No action', which th"),
        ("number_not_in_seed", "15."),
        ("number_not_in_agenda", "12."),
        ("unverified", "only its labels and numbers were compared."),
    ]


def test_a_contradictory_agenda_is_an_error_of_its_own():
    assert summary(SEED, AGENDA.replace(">= 12", ">= 3")) == [("error", "invalid_agenda", "agenda")]


@pytest.mark.parametrize("name", ["manual", "suppliers"])
def test_mutants_of_a_compiled_seed_are_refused(name, monkeypatch):
    monkeypatch.setattr(mutants, "CASES", 40)
    outcomes = list(mutants.trial(compile_outline(AGENDAS[name]).seed, AGENDAS[name], most=20))
    assert {outcome for _, outcome in outcomes} == {"error"}
    assert "correct seed" not in dict(outcomes)


def test_pooled_probes_still_find_one_fault_among_many_steps():
    agenda = long_agendas.scoring(4)
    seed = compile_outline(agenda).seed
    first, second = seed["compute"][9:11]
    first["expr"], second["expr"] = second["expr"], first["expr"]
    del seed["compute"][14]["where"]
    assert {path for _, _, path in summary(seed, agenda)} >= {"compute[14]"}
    seed["compute"][14] = compile_outline(agenda).seed["compute"][14]
    assert [path for _, _, path in summary(seed, agenda)] == ["compute[9]", "compute[10]"]

    agenda = long_agendas.counting(4)
    seed = compile_outline(agenda).seed
    del seed["compute"][7]["where"]["SOURCE"]
    assert [code for _, code, _ in summary(seed, agenda)] == ["excluded_rows_count"]


def test_points_for_something_that_the_agenda_never_mentions_are_pointed_out():
    seed = edited(with_field({"name": "LATE", "type": "bool"}), ("6 if", "9 if LATE else 6 if"))
    [finding] = check(seed)
    assert (finding.severity, finding.code) == ("warning", "unverified")
    assert "LATE = True" in finding.message
    assert finding.message.endswith("scores 9 instead of 2.")


def test_a_proviso_on_points_is_checked():
    seed = edited(('"rude", "STATE": ["Light", "Heavy"]', '"rude", "STATE": "Heavy"'))
    agenda = AGENDA.replace("+3 points", "+3 points, only if the damage is heavy")
    assert summary(seed, agenda) == []
    assert summary(SEED, agenda)[0][:2] == ("error", "excluded_rows_count")
    assert summary(seed) == [("error", "wrong_points", "compute[1]")]
