"""The limits of formulas that the benchmark leaves out, at their edge and far past it."""

import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.urls import resolve

from formulas.admin import comparisons, runs
from formulas.api.datasets import DatasetsView
from formulas.language import check
from formulas.management.commands.judge import Command
from formulas.models import Seed
from formulas.runs.comparisons import start_comparison
from formulas.runs.keyword_suggestions import suggest_keywords
from holistic.accounts.actors import SYSTEM
from tests.formulas.judging import (
    SEED,
    TODAY,
    add_version,
    dataset_of,
    reader,
    run_of,
    seed_with,
    version_of,
)
from tests.formulas.language.seeds import expr, seed
from tests.support.api import run_jobs

pytestmark = pytest.mark.usefixtures("no_embeddings")


@pytest.fixture
def page_of(admin_client, model):
    model.default = reader
    return lambda row, query="": admin_client.get(
        f"/admin/formulas/{row._meta.model_name}/{row.pk}/change/{query}"
    )


def subjects(count):
    return dataset_of(*((f"s{n:02}", "Mild pain.") for n in range(count)))


@pytest.mark.parametrize(("faults", "reported"), [(99, 99), (100, 100), (300, 100)])
def test_the_problems_reported_for_a_seed(faults, reported):
    findings = check(seed(*(expr("NOWHERE", f"S{n}") for n in range(faults))))
    assert [finding.code for finding in findings] == ["unknown_name"] * reported


def test_the_size_of_a_policy_file(db, model, tmp_path, monkeypatch):
    monkeypatch.setattr(Command, "prepare", lambda self: None)
    model.default = reader
    policy, notes = tmp_path / "policy.json", tmp_path / "notes.csv"
    notes.write_text("subject,text\nada,Slept well.\n")

    def judge(size):
        policy.write_text(json.dumps(SEED).ljust(size))
        call_command("judge", policy, notes, stdout=io.StringIO(), stderr=io.StringIO())

    for size in (2 * 2**20 + 1, 20 * 2**20):
        with pytest.raises(CommandError, match="at most 2 MB"):
            judge(size)
    assert not Seed.objects.exists()
    judge(2 * 2**20)
    assert Seed.objects.count() == 1


@pytest.mark.parametrize("count", [20, 200])
def test_the_keywords_suggested(db, model, count):
    fitting = [f"word{n}".ljust(100, "x") for n in range(count)]
    model.script({"keywords": ["y" * 101, *fitting]})
    assert [each.keyword for each in suggest_keywords(version_of(), None)] == fitting[:20]


def test_the_rows_tried_at_once(admin_client):
    path = f"/admin/formulas/seedversion/{version_of().pk}/try/"
    bodies = [{"rows": [{"SEVERITY": "Mild", "TREATED": False}] * n} for n in (100, 101, 1_000)]
    answers = [admin_client.post(path, body, content_type="application/json") for body in bodies]
    assert [answer.status_code for answer in answers] == [200, 400, 400]
    assert "at most 100" in answers[2].text


@pytest.mark.parametrize(("mild", "more"), [(19, 0), (199, 180)])
def test_the_quotes_of_a_verdict(page_of, mild, more):
    dataset = dataset_of(*[("ada", "Mild pain.")] * mild, ("ada", "Severe pain."))
    verdict = run_of(dataset, early_stop="off").verdicts.get()
    score = page_of(verdict).context["workings"][1]
    assert ([part["adds"] for part in score.parts], score.more) == (["+10"] + ["+1"] * 19, more)


@pytest.mark.parametrize(("count", "pages"), [(50, [50]), (151, [50, 50, 50, 1])])
def test_the_documents_on_a_verdicts_page(page_of, count, pages):
    verdict = run_of(dataset_of(*[("ada", "Mild pain.")] * count), early_stop="off").verdicts.get()
    numbers = page_of(verdict).context["page"].paginator.page_range
    assert [len(page_of(verdict, f"?page={n}").context["documents"]) for n in numbers] == pages


@pytest.mark.parametrize("count", [12, 40])
def test_the_verdicts_counted_on_a_runs_page(page_of, count):
    run = run_of(subjects(count))
    for verdict in run.verdicts.all():
        run.verdicts.filter(pk=verdict.pk).update(label=verdict.subject)
    counted = [label for label, _, _ in page_of(run).context["labels"]]
    assert counted == [f"s{n:02}" for n in range(12)]


@pytest.mark.parametrize(("count", "has_link"), [(3, False), (30, True)])
def test_the_subjects_on_a_runs_page(page_of, monkeypatch, count, has_link):
    assert runs.MOST_SUBJECTS == 50
    monkeypatch.setattr(runs, "MOST_SUBJECTS", 3)
    page = page_of(run_of(subjects(count)))
    assert [each.subject for each, _ in page.context["verdicts"]] == ["s00", "s01", "s02"]
    assert (f"Search all {count} subjects" in page.text) == has_link


@pytest.mark.parametrize(("count", "shown", "is_cut"), [(2, 2, False), (30, 3, True)])
def test_the_changed_subjects_of_a_comparison(page_of, monkeypatch, count, shown, is_cut):
    assert comparisons.MOST_SHOWN == 200
    monkeypatch.setattr(comparisons, "MOST_SHOWN", 3)
    before = version_of()
    harsher = seed_with(points="CASE SEVERITY WHEN 'Severe' THEN 20 ELSE 10 END")
    after = add_version(actor=SYSTEM, seed=before.seed, definition=harsher)
    comparison, _ = start_comparison(
        actor=SYSTEM, dataset=subjects(count), as_of=TODAY, before=before, after=after
    )
    run_jobs()
    page = page_of(comparison)
    assert (len(page.context["rows"]), "These are the first 3" in page.text) == (shown, is_cut)


def test_a_datasets_file_may_be_as_large_in_admin_as_in_the_api(admin_client, api, monkeypatch):
    def upload(client, path, **options):
        file = SimpleUploadedFile("a.csv", b"text\n" + b"x" * 9 * 1024**2)
        return client.post(path, {"file": file}, **options).status_code

    in_admin, in_api = resolve("/admin/formulas/dataset/add/").func, DatasetsView
    assert in_admin.max_file_bytes == in_api.max_file_bytes == 500 * 1024**2
    assert upload(admin_client, "/admin/formulas/dataset/add/") == 302
    for view in (in_admin, in_api):
        monkeypatch.setattr(view, "max_file_bytes", 1)
    assert upload(admin_client, "/admin/formulas/dataset/add/") == 413
    assert upload(api, "/api/datasets", format="multipart") == 413
