import csv
import io

import pytest

from formulas.models import Document, Run
from tests.formulas.judging import dataset_of, reader, run_of, seed_with, version_of
from tests.support.queries import queries_for

LABELLED = ("subject", "text", "severity")


def test_from_run_to_verdict_with_a_budget_and_a_resume(api, each_wire):
    each_wire.default = reader
    notes = dataset_of(("ada", "Ran far. Severe pain."), ("ada", "Fine."), ("bob", "Mild ache."))
    body = {"dataset": notes.pk, "max_calls": 1, "early_stop": "off"}
    result = api.job(f"/api/seeds/{version_of().seed_id}/runs", body)["result"]
    path = f"/api/runs/{result['id']}"

    assert (result["model_calls"], result["decided"], result["undecided"]) == (1, 1, 1)
    ada, bob = api.get(f"{path}/verdicts").json()["results"]
    assert ada.pop("trace")[0]["value"] == 10
    assert ada == {
        "subject": "ada",
        "status": "decided",
        "output": {"VERDICT": "High Risk", "SCORE": 10},
        "possible_verdicts": ["High Risk"],
        "partial": False,
        "proven": False,
        "filtered_out": 1,
        "unread": 0,
        "error": "",
        "evidence": [
            {
                "document": Document.objects.get(row=2).pk,
                "row": 2,
                "quote": "Severe pain.",
                "start": 9,
                "end": 21,
                "fields": {"SEVERITY": "Severe", "TREATED": False},
                "source": "model",
            }
        ],
    }
    assert (bob["status"], bob["possible_verdicts"]) == ("undecided", ["High Risk", "Low Risk"])

    assert api.job(f"{path}/resume", {})["result"]["undecided"] == 1
    resumed = api.job(f"{path}/resume", {"max_calls": None})["result"]
    assert (resumed["model_calls"], resumed["undecided"]) == (3, 0)
    assert api.get(path).json()["status"] == "succeeded"


def test_the_queue_is_worked_off_by_labels(api):
    run = run_of(dataset_of(("ada", "Pain.")))
    [queued] = api.get(f"/api/runs/{run.pk}/queue").json()["results"]
    path = f"/api/seeds/{run.version.seed_id}/labels/{queued['document']['id']}"

    assert "HOLISTIC_LLM_MODEL" in queued["reason"]
    for faulty in ({"SEVERITY": "Awful"}, [1]):
        assert api.put(path, {"fields": faulty}).status_code == 400
    assert api.put(path, {"fields": {"SEVERITY": "Severe"}}).status_code == 200
    assert api.get(f"/api/runs/{run.pk}/queue").json()["results"] == []
    assert api.get(f"/api/runs/{run.pk}/verdicts?status=undecided").json()["results"] == []


@pytest.mark.parametrize(
    ("body", "named"),
    [({}, "fields"), ({"relevant": True}, "fields"), ({"SEVERITY": "Severe"}, "SEVERITY")],
)
def test_a_label_without_fields_is_refused_and_decides_nothing(api, body, named):
    run = run_of(dataset_of(("ada", "Severe pain.")))
    path = f"/api/seeds/{run.version.seed_id}/labels/{run.dataset.documents.get().pk}"

    refused = api.put(path, body)
    assert (refused.status_code, list(refused.json()["errors"])) == (400, [named])
    assert run.verdicts.get().status == "undecided"
    assert api.put(path, {"relevant": False}).status_code == 200


@pytest.mark.parametrize(
    "fault", [{"dataset": 10**30}, {"dataset": "x"}, {"early_stop": "x"}, {"max_calls": -1}]
)
def test_a_faulty_request_starts_nothing(api, fault):
    body = {"dataset": dataset_of(("ada", "Pain.")).pk, **fault}
    answer = api.post(f"/api/seeds/{version_of().seed_id}/runs", body)
    assert (answer.status_code, list(answer.json()["errors"])) == (400, list(fault))
    assert not Run.objects.exists()


def test_a_seed_that_needs_dates_is_refused_without_them(api):
    seed = version_of(seed_with(points="AGE_YEARS")).seed_id
    answer = api.post(f"/api/seeds/{seed}/runs", {"dataset": dataset_of(("ada", "Pain.")).pk})
    assert (answer.status_code, answer.json()["code"]) == (400, "dates_needed")


def test_a_run_that_is_going_cannot_be_resumed(api):
    body = {"dataset": dataset_of(("ada", "Pain.")).pk}
    job = api.post(f"/api/seeds/{version_of().seed_id}/runs", body).json()
    assert api.post(f"/api/runs/{job['run_id']}/resume", {}).status_code == 409


def test_the_estimate_is_a_job(api, model):
    body = {"dataset": dataset_of(("ada", "Pain."), ("ada", "Fine.")).pk}
    assert api.job(f"/api/seeds/{version_of().seed_id}/estimate", body)["result"]["most_calls"] == 2


def test_the_export_keeps_formulas_as_text_and_numbers_as_numbers(api):
    run = run_of(dataset_of(("=1+1", "@SUM(A1)", "Mild"), header=LABELLED), seed_with(points="-2"))
    answer = api.get(f"/api/runs/{run.pk}/verdicts?format=csv")
    text = answer.getvalue().decode()
    assert text.startswith("\ufeffsubject,")
    [row] = csv.DictReader(io.StringIO(text[1:]))
    assert answer["Content-Type"] == "text/csv; charset=utf-8"
    assert (row["subject"], row["evidence"], row["SCORE"]) == ("'=1+1", "'@SUM(A1)", "-2")


def test_verdicts_make_no_query_per_subject(api):
    def queries(count):
        rows = [(f"s{n}", "Ouch.", "Mild") for n in range(count)]
        run = run_of(dataset_of(*rows, header=LABELLED))
        return queries_for(api, f"/api/runs/{run.pk}/verdicts")

    assert queries(1) == queries(3)


def test_the_export_has_outputs_that_are_listed_in_another_case(api):
    notes = dataset_of(("ada", "Pain.", "Severe"), header=("subject", "text", "severity"))
    run = run_of(notes, seed_with(output=["verdict", "score"]))
    lines = api.get(f"/api/runs/{run.pk}/verdicts?format=csv").getvalue().decode().splitlines()
    assert [line.split(",")[2:4] for line in lines] == [["VERDICT", "SCORE"], ["High Risk", "10"]]
