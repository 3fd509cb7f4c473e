import numpy as np
import pytest

from benchmarks.harness.replies import Http
from formulas.models import Extraction, Reading, Run
from formulas.runs.cost_estimate import estimate
from formulas.runs.execution import execute
from formulas.runs.extraction.reader import MAX_DOCUMENT_CHARS
from formulas.runs.staff_labels import label_document
from holistic.accounts.actors import SYSTEM
from holistic.llm import embeddings
from tests.formulas.judging import TODAY, asked, dataset_of, reader, run_of, seed_with, version_of
from tests.support.api import run_jobs

MATCHES, HIDDEN, DULL = 12, 6, 70
NEVER_SETTLED = seed_with(points="CASE SEVERITY WHEN 'Severe' THEN -10 ELSE 10 END")


@pytest.fixture(autouse=True)
def in_miniature(monkeypatch):
    monkeypatch.setattr("formulas.runs.select_documents.READ_WHOLE", 10)
    monkeypatch.setattr("formulas.runs.dataset_progress.READ_WHOLE", 10)
    monkeypatch.setattr("formulas.runs.search.choosing.SMALLEST_BATCH", 4)


@pytest.fixture
def notes(db):
    return dataset_of(
        *(("ada", f"Mild pain and a twinge, day {n}.") for n in range(MATCHES)),
        *((["ada", "bob"][n % 2], f"Bought socks, pair {n}.") for n in range(DULL)),
        *(("ada", f"Mild twinge, week {n}.") for n in range(HIDDEN)),
    )


def verdicts(run):
    return [(v.label, v.proven, v.unread, v.filtered_out) for v in run.verdicts.order_by("subject")]


def test_a_run_finds_what_the_filter_hid_and_says_what_it_may_have_missed(
    model, api, admin_client, notes
):
    body = {"dataset": notes.pk, "recall": 0.8, "early_stop": "off"}
    seed = version_of().seed_id
    result = api.job(f"/api/seeds/{seed}/runs", body)["result"]
    run, shown = Run.objects.get(), api.get(f"/api/runs/{result['id']}").json()
    ada, bob = run.verdicts.order_by("subject")

    assert all("pain" in asked(seen) for seen in model.requests[:MATCHES])
    assert ada.output["SCORE"] == MATCHES + HIDDEN
    assert ada.filtered_out + bob.filtered_out == notes.document_count - run.model_calls > DULL / 3
    assert (bob.status, bob.label, bob.proven, bob.unread) == ("decided", "Low Risk", False, 0)
    low, high = shown["recall_interval"]
    assert low < shown["estimated_recall"] == result["estimated_recall"] < high == 1
    assert shown["estimated_recall"] >= shown["recall"] == 0.8
    page = admin_client.get(f"/admin/formulas/run/{run.pk}/change/").text
    assert f"read {run.model_calls} of 88 documents" in page
    assert f"found about {run.estimated_recall:.0%}" in page

    again = api.job(f"/api/seeds/{seed}/runs", body)["result"]
    assert again == result | {"id": again["id"], "model_calls": 0}


def test_asking_for_everything_proves_verdicts_and_later_runs_keep_its_answers(model, notes):
    whole = run_of(notes, recall=1, early_stop="off")
    assert (whole.model_calls, whole.estimated_recall, whole.recall_interval) == (88, 1, [1, 1])
    later = run_of(notes, recall=0.5, early_stop="off")
    assert (later.model_calls, later.estimated_recall) == (0, 1)
    assert (
        verdicts(later) == verdicts(whole) == [(v, True, 0, 0) for v in ("High Risk", "Low Risk")]
    )


def test_a_resumed_run_reads_what_one_with_no_limit_would(model, notes, settings):
    settings.HOLISTIC_LLM_CONCURRENCY = 3
    run = run_of(notes, NEVER_SETTLED, recall=0.7, max_calls=MATCHES + 2)
    assert len(model.requests) == MATCHES + 2
    assert run.recall_interval[0] < 0.2 < run.estimated_recall < run.recall
    assert "max_calls" in run.warnings[0]
    assert [verdict[:2] for verdict in verdicts(run)] == [("High Risk", False), ("Low Risk", False)]

    run.max_calls = None
    execute(run)
    resumed = sorted(map(asked, model.requests))
    Extraction.objects.all().delete()
    unlimited = run_of(notes, NEVER_SETTLED, recall=0.7)
    assert sorted(map(asked, model.requests[len(resumed) :])) == resumed
    assert (run.coverage, run.warnings) == (unlimited.coverage, [])


def test_a_subject_is_read_no_further_once_a_hidden_document_proves_its_verdict(model):
    dull = [("ada", f"Bought socks, pair {n}.") for n in range(30)]
    run = run_of(dataset_of(*dull, ("ada", "Severe twinge, had to stop.")))
    assert (run.model_calls, verdicts(run)) == (1, [("High Risk", True, 30, 0)])
    assert (run.coverage["not_needed"], run.estimated_recall) == (30, 1)


def test_a_repeated_run_is_free_with_early_stops_copies_and_calls_at_once(model, settings):
    settings.HOLISTIC_LLM_CONCURRENCY = 4
    chance, kinds = np.random.default_rng(3), ["Severe pain", "Severe twinge", *["Socks"] * 9]
    rows = [(f"s{n % 15}", f"{chance.choice(kinds)} {chance.integers(40)}.") for n in range(90)]
    notes = dataset_of(*rows)
    first, second = run_of(notes, recall=0.7), run_of(notes, recall=0.7)
    assert first.coverage["sampled"] > 0 < first.coverage["not_needed"]
    assert (second.model_calls, second.coverage) == (0, first.coverage)
    assert all(not (proven and hidden) for _, proven, _, hidden in verdicts(first))


def test_a_failed_call_is_never_taken_for_an_irrelevant_document(model, notes):
    model.default = lambda seen: Http(400) if "week" in asked(seen) else reader(seen)
    run = run_of(notes, recall=0.7, early_stop="off")
    assert run.coverage["relevant"] == MATCHES
    assert run.coverage["most_missed"] >= HIDDEN
    assert f"failed for {HIDDEN}" in run.warnings[0]


def test_an_unmatched_document_that_could_not_be_read_waits_for_a_label(model):
    model.default = lambda seen: Http(400) if "twinge" in asked(seen) else reader(seen)
    long = "So tired. " * (MAX_DOCUMENT_CHARS // 9)
    run = run_of(dataset_of(("ada", "Severe twinge."), ("bob", long), ("cy", "Socks.")))
    assert verdicts(run) == [("", False, 1, 0), ("", False, 1, 0), ("Low Risk", True, 0, 0)]
    assert Reading.objects.to_label().count() == 2


def test_a_small_dataset_is_read_whole(model):
    run = run_of(dataset_of(("ada", "Mild pain."), ("ada", "Socks."), ("ada", "Severe twinge.")))
    assert (verdicts(run), run.estimated_recall) == ([("High Risk", True, 0, 0)], 1)


def test_labelling_the_last_hidden_document_proves_the_verdict(db):
    run = run_of(notes := dataset_of(("ada", "Socks.")))
    assert (verdicts(run), run.estimated_recall) == ([("Low Risk", False, 0, 1)], 0)
    assert "No model" in run.warnings[0]
    label_document(actor=SYSTEM, version=run.version, document=notes.documents.get(), fields=None)
    assert verdicts(run) == [("Low Risk", True, 0, 0)]


@pytest.mark.parametrize(("rule", "times"), [(None, 1), ("keyword_matched < 2", 1), ("False", 0)])
def test_documents_are_embedded_once_if_the_seed_says_so(model, notes, monkeypatch, rule, times):
    texts = []

    def embed(batch):
        texts.extend(batch)
        return np.ones((len(batch), embeddings.DIMENSIONS), np.float32)

    monkeypatch.setattr(embeddings, "embed", embed)
    monkeypatch.setattr(embeddings, "await_model", lambda: None)
    for _ in range(2):
        run_of(notes, seed_with(search_strategy={"use_embeddings_when": rule}), max_calls=0)
    assert texts.count("Mild twinge, week 0.") == times


def test_without_embeddings_it_learns_from_words_and_says_so(model, notes, no_embeddings):
    seed = seed_with(search_strategy={"use_embeddings_when": None})
    run = run_of(notes, seed, early_stop="off", max_calls=MATCHES + 4)
    assert run.coverage["relevant"] == MATCHES + 4
    assert "words alone" in run.warnings[0]


@pytest.mark.parametrize(("recall", "least"), [(0.95, MATCHES), (1, 88)])
def test_the_estimate_allows_for_the_rest(model, notes, recall, least):
    cost = estimate(Run(version=version_of(), dataset=notes, as_of=TODAY, recall=recall))
    assert (cost.least_calls, cost.most_calls) == (least, 88)


def test_recall_is_a_share_in_the_api_and_in_admin(api, admin_client):
    notes, version = dataset_of(("ada", "Pain.")), version_of()
    form = {"version": version.pk, "dataset": notes.pk, "as_of": TODAY, "early_stop": "off"}
    for faulty in (0, 95, -1, True, "most"):
        body = {"dataset": notes.pk, "recall": faulty}
        assert list(api.post(f"/api/seeds/{version.seed_id}/runs", body).json()["errors"]) == [
            "recall"
        ]
        admin_client.post("/admin/formulas/run/add/", form | {"recall": faulty})
    for given in ("", 0.8):
        admin_client.post("/admin/formulas/run/add/", form | {"recall": given})
    run_jobs()
    assert [run.recall for run in Run.objects.order_by("pk")] == [0.95, 0.8]
