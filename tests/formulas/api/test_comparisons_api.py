import pytest
from pytest_django.asserts import assertTemplateUsed

from formulas.models import Comparison, Run
from formulas.runs.execution import execute
from holistic.accounts.actors import SYSTEM
from tests.formulas.judging import add_version, dataset_of, reader, seed_with, version_of
from tests.support.api import run_jobs

STRICTER = seed_with(points="CASE WHEN TREATED THEN 1 ELSE 10 END")


@pytest.fixture
def versions(db, model, settings):
    model.default = reader
    settings.HOLISTIC_LLM_CONCURRENCY = 1
    first = version_of()
    return first, add_version(actor=SYSTEM, seed=first.seed, definition=STRICTER)


@pytest.fixture
def notes(db):
    return dataset_of(("<i>Ann", "Mild pain."), ("Ben", "Severe pain."), ("Cy", "Slept well."))


def test_a_comparison_shows_whose_verdict_changes_and_pays_once(api, versions, notes):
    job = api.job(f"/api/seeds/{versions[0].seed_id}/comparisons", {"dataset": notes.pk})
    url, counts = f"/api/comparisons/{job['result']['id']}", {"changed": 1, "unknown": 0, "same": 2}
    assert job["result"] == {"id": Comparison.objects.get().pk, "model_calls": 3, **counts}
    assert api.get(url).json()["subjects"] == counts
    assert api.get(f"{url}/subjects?change=changed").json()["results"] == [
        {
            "subject": "<i>Ann",
            "change": "changed",
            "before": {"VERDICT": "Low Risk", "SCORE": 1},
            "after": {"VERDICT": "High Risk", "SCORE": 10},
        }
    ]


def test_what_only_the_second_search_found_counts_for_both(api, versions, monkeypatch):
    def execute_with_luck(run, **options):
        run.max_calls = 1 if run.version == versions[0] else None
        execute(run, **options)

    monkeypatch.setattr("formulas.runs.comparisons.execute", execute_with_luck)
    notes = dataset_of(("Ann", "Severe pain."), ("Ben", "Severe twinge."))
    job = api.job(f"/api/seeds/{versions[0].seed_id}/comparisons", {"dataset": notes.pk})
    assert (job["result"]["changed"], job["result"]["same"]) == (0, 2)


def test_the_budget_is_for_both_runs_and_undecided_is_never_the_same(api, versions, notes):
    body = {"dataset": notes.pk, "max_calls": 1}
    result = api.job(f"/api/seeds/{versions[0].seed_id}/comparisons", body)["result"]
    assert (result["model_calls"], result["unknown"]) == (1, 1)


@pytest.mark.parametrize(
    ("body", "status"), [({"before": 2}, 400), ({"after": 1}, 400), ({"before": 9}, 404)]
)
def test_two_real_versions_are_needed(api, versions, notes, body, status):
    url = f"/api/seeds/{versions[0].seed_id}/comparisons"
    assert api.post(url, body | {"dataset": notes.pk}).status_code == status
    assert not Run.objects.exists()


def test_staff_compare_in_admin(admin_client, versions, notes):
    before, after = (version.pk for version in versions)
    form = {"before": before, "after": after, "dataset": notes.pk, "as_of": "2026-06-01"}
    url = "/admin/formulas/comparison/"
    assert (
        "two different versions" in admin_client.post(f"{url}add/", form | {"after": before}).text
    )
    page = admin_client.post(f"{url}add/", form)["Location"]
    assertTemplateUsed(admin_client.get(page), "formulas/parts/progress.html")
    run_jobs()
    shown = admin_client.get(page).text
    assert ("&lt;i&gt;Ann" in shown, ">Ben<" in shown) == (True, False)
    assert "Succeeded" in admin_client.get(url).text
