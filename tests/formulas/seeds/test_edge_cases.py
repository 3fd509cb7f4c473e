import json

import pytest

from formulas.language import load
from formulas.seeds.edge_cases import MOST_EDGES, edge_cases
from tests.formulas.judging import SEED, TODAY, seed_with, version_of
from tests.support import burnout


def shown(seed):
    found = edge_cases(load(seed), TODAY)
    return {e.rule: [(c.words, c.verdict) for c in e.cases] for e in found.edges}, found.untried


def judged_by(*rules, steps=(), **parts):
    seed = seed_with(**parts)
    whens = [{"when": when, "then": "High Risk"} for when in rules]
    verdict = {"name": "VERDICT", "op": "case", "rules": [*whens, {"else": "Low Risk"}]}
    return seed | {"compute": [seed["compute"][0], *steps, verdict]}


def test_each_threshold_and_field_has_a_case_on_either_side():
    formula = load(burnout.SEED)
    found = edge_cases(formula, TODAY)
    assert [[case.output["SCORE"] for case in edge.cases] for edge in found.edges[:2]] == [
        [9, 10],
        [3, 4],
    ]
    assert {edge.rule.partition(":")[0] for edge in found.edges[2:]} == {
        "strain",
        "about",
        "lost sleep",
        "took rest",
    }
    assert found.untried == []
    for edge in found.edges:
        verdicts = [formula.evaluate(case.rows).verdict for case in edge.cases]
        assert verdicts == [case.verdict for case in edge.cases]
        assert len(set(verdicts)) == 2


def test_an_age_is_tried_on_the_last_day_and_the_next():
    edges, _ = shown(seed_with(points="CASE WHEN AGE_YEARS > 30 / 365 THEN 0 ELSE 10 END"))
    assert edges["age: 30 days old or 31 days old"] == [
        ("1 document, 30 days old", "High Risk"),
        ("1 document, 31 days old", "Low Risk"),
    ]


def test_a_rule_with_two_conditions_is_tried_where_each_decides():
    count = {"name": "N_TREATED", "op": "count", "where": {"TREATED": True}}
    seed = judged_by("SCORE >= 30", "SCORE >= 15 and N_TREATED >= 2", steps=[count])
    found = edge_cases(load(seed | {"output": ["VERDICT", "SCORE", "N_TREATED"]}), TODAY)
    outputs = {edge.rule: [case.output for case in edge.cases] for edge in found.edges}
    fails, meets = outputs["number of treated is at least 2"]
    assert (fails["N_TREATED"], meets["N_TREATED"]) == (1, 2)
    assert all(15 <= each["SCORE"] < 30 for each in (fails, meets))
    assert [each["SCORE"] for each in outputs["score is at least 15"]] == [14, 15]


def test_numbers_and_attributes_have_edges_too():
    seed = judged_by("SCORE >= 10 and context.team = 'icu'", points="10 if NIGHTS > 2 else 0")
    seed["extract"]["fields"].append({"name": "NIGHTS", "type": "int"})
    edges, untried = shown(seed)
    assert [verdict for _, verdict in edges["nights: 2 or 3"]] == ["Low Risk", "High Risk"]
    assert untried == []


def test_a_rule_with_no_case_is_named():
    assert shown(judged_by("SCORE >= 10", "SCORE >= 20"))[1] == ["score is at least 20"]


@pytest.mark.parametrize("points", ["10 / (AGE_YEARS - AGE_YEARS)", "0"])
def test_a_seed_that_no_row_moves_has_no_cases(points):
    edges, untried = shown(seed_with(points=points))
    assert (edges, untried[0]) == ({}, "score is at least 10")


def test_a_long_seed_shows_a_few_and_names_the_rest():
    flags = [f"FLAG_{n}" for n in range(40)]
    seed = seed_with(points=" + ".join(f"10 * {flag}" for flag in flags))
    seed["extract"]["fields"] = [{"name": flag, "type": "bool"} for flag in flags]
    edges, untried = shown(seed)
    assert (len(edges), len(edges) + len(untried)) == (MOST_EDGES, 41)


def test_agreed_cases_hold_later_versions_even_through_a_rename(api):
    here = f"/api/seeds/{version_of().seed_id}"
    cases = api.get(f"{here}/versions/1/cases").json()["cases"]
    assert api.post(f"{here}/versions/1/cases", {"cases": ["nope"]}).status_code == 400
    for _ in range(2):
        api.post(f"{here}/versions/1/cases", {"cases": [case["key"] for case in cases]})
    examples = api.get(f"{here}/examples").json()["results"]
    assert {each["name"] for each in examples} == {case["words"] for case in cases}
    agreed = api.get(f"{here}/versions/1/cases").json()["cases"]
    assert all(case["expected"] == case["verdict"] for case in agreed)

    renamed = json.loads(json.dumps(SEED).replace("SEVERITY", "HARM"))
    assert api.post(f"{here}/versions", {"seed": renamed}).status_code == 201
    looser = {"seed": judged_by("SCORE > 10")}
    assert api.post(f"{here}/versions", looser).json()["problems"][0]["code"] == "example_failed"
    assert api.post(f"{here}/versions", looser | {"draft": True}).json()["status"] == "draft"
    assert "It should give" in api.post(f"{here}/versions/3/publish", {}).json()["detail"]
    steps = api.get(f"{here}/versions/3/rules").json()["steps"]
    assert steps[-1]["branches"][0] == "“High Risk” if score is above 10"
