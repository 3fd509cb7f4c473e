import pytest

from formulas.api.evaluate import MAX_CASES
from formulas.models import Seed
from holistic.errors import Conflict
from tests.formulas.judging import SEED, seed_with, version_of
from tests.support.api import Api
from tests.support.queries import queries_for

FAULTY = seed_with(points="MISSING + 1")


def test_check_reports_the_path_and_stores_nothing(db):
    api = Api(read_only=True)
    assert api.post("/api/seeds/check", {"seed": SEED}).json()["valid"] is True
    answer = api.post("/api/seeds/check", {"seed": FAULTY}).json()
    assert answer["valid"] is False
    assert [(p["severity"], p["path"]) for p in answer["problems"]] == [
        ("error", "compute[0].expr")
    ]
    assert api.post("/api/seeds/check", {"seed": [1]}).json()["valid"] is False
    assert not Seed.objects.exists()


def test_versions_are_added_and_never_changed(api):
    first = api.post("/api/seeds", {"seed": SEED})
    path = f"/api/seeds/{first.json()['id']}"
    assert (first.status_code, first.json()["version"], first.json()["seed"]) == (201, 1, SEED)

    refused = api.post(f"{path}/versions", {"seed": FAULTY})
    assert (refused.status_code, refused.json()["problems"][0]["path"]) == (400, "compute[0].expr")
    assert api.post(f"{path}/versions", {"seed": seed_with(points="2")}).json()["version"] == 2
    assert api.get(path).json()["seed"] == seed_with(points="2")
    assert api.get(f"{path}/versions/1").json()["seed"] == SEED
    assert api.get(f"{path}/versions/3").status_code == 404
    assert [each["version"] for each in api.get("/api/seeds").json()["results"]] == [2]
    with pytest.raises(Conflict):
        Seed.objects.get().latest.save()


def test_evaluate_takes_a_seed_or_its_id(api):
    seed = seed_with(points="5 if AGE_YEARS < 2 else 2.5")
    cases = [{"rows": [{"REVIEW_DATE": "2020-01-01"}]}, {"rows": []}]
    for given in ({"seed": seed}, {"seed_id": version_of(seed).seed_id}):
        answer = api.post("/api/seeds/evaluate", {**given, "cases": cases, "as_of": "2026-01-01"})
        assert [result["output"] for result in answer.json()["results"]] == [
            {"VERDICT": "Low Risk", "SCORE": 2.5},
            {"VERDICT": "Low Risk", "SCORE": 0},
        ]


@pytest.mark.parametrize(
    ("body", "place"),
    [
        ({"seed": FAULTY, "cases": []}, "compute[0].expr"),
        ({"seed": SEED, "cases": [{"rows": [{"SEVERITY": "Awful"}]}]}, "cases[0].rows[0].SEVERITY"),
        ({"seed": SEED, "cases": [{}]}, "cases.0.rows"),
        ({"cases": []}, "non_field_errors"),
    ],
)
def test_evaluate_names_the_place_of_a_fault(api, body, place):
    answer = api.post("/api/seeds/evaluate", body)
    assert (answer.status_code, list(answer.json()["errors"])) == (400, [place])


def test_a_members_key_reaches_nothing_here(ada):
    api = Api(member=ada)
    for path in ("seeds", "seeds/1", "datasets", "documents/1", "runs/1/verdicts", "runs/1/queue"):
        assert api.get(f"/api/{path}").status_code == 403
    assert api.post("/api/seeds/check", {"seed": SEED}).status_code == 403


def test_the_list_makes_no_query_per_seed(api):
    version_of()
    few = queries_for(api, "/api/seeds")
    version_of(), version_of()
    assert queries_for(api, "/api/seeds") == few


@pytest.mark.parametrize(("cases", "status"), [(MAX_CASES, 404), (2 * MAX_CASES, 400)])
def test_the_limit_on_cases_comes_before_any_work(api, cases, status):
    body = {"seed_id": 404, "cases": [{"rows": []}] * cases}
    assert api.post("/api/seeds/evaluate", body).status_code == status


@pytest.mark.parametrize("limit", ["MAX_VALUES", "MAX_TERMS"])
def test_a_seed_and_its_cases_have_a_limit_together(api, monkeypatch, limit):
    monkeypatch.setattr(f"formulas.api.evaluate.{limit}", 500)
    bodies = [{"seed": SEED, "cases": [{"rows": []}] * count} for count in (2, 500)]
    assert [api.post("/api/seeds/evaluate", body).status_code for body in bodies] == [200, 413]
