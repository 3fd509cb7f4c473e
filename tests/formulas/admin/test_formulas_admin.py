import json

import pytest
from django.contrib.auth.models import Permission
from django.utils import timezone

from formulas import demo
from formulas.admin import datasets
from formulas.models import Dataset, KeywordSuggestion, Label, Reading, Run, Seed, Verdict
from tests.formulas.judging import SEED, dataset_of, reader, run_of, seed_with, table, version_of
from tests.support.api import run_jobs

ROOT = "/admin/formulas"
NO_INLINES = {"versions-TOTAL_FORMS": 0, "versions-INITIAL_FORMS": 0}


def test_the_demo_has_real_verdicts_and_every_page_opens(admin_client):
    demo.load(timezone.now())
    assert [(v.label, v.output["SCORE"]) for v in Verdict.objects.order_by("subject")] == [
        ("High Risk", 16),
        ("Watch", 4),
        ("Low Risk", 1),
        ("", 2),
    ]
    run, reading = Run.objects.get(), Reading.objects.to_label().get()
    rows = [run, run.version, run.version.seed, run.dataset]
    rows += [reading, reading.verdict, reading.document]
    pages = [f"{row._meta.model_name}/{end}" for row in rows for end in ("", f"{row.pk}/change/")]
    pages += [f"run/{run.pk}/export/", f"run/{run.pk}/resume/", f"verdict/?run={run.pk}"]
    pages += [f"reading/?verdict__run={run.pk}", f"run/?version__seed={run.version.seed_id}"]
    pages += ["seed/add/", "dataset/add/", "run/add/", f"document/?dataset={run.dataset_id}"]
    assert [page for page in pages if admin_client.get(f"{ROOT}/{page}").status_code != 200] == []


def test_saving_a_seed_adds_a_version_only_when_it_changed(admin_client):
    admin_client.post(f"{ROOT}/seed/add/", {"source": json.dumps(SEED)})
    seed = Seed.objects.get()

    def save(definition):
        form = {"name": "Renamed", "source": json.dumps(definition), **NO_INLINES}
        return admin_client.post(f"{ROOT}/seed/{seed.pk}/change/", form)

    assert "compute[0].expr" in save(seed_with(points="MISSING")).text
    assert [save(SEED).status_code, save(seed_with(points="2")).status_code] == [302, 302]
    assert [(str(v), v.author) for v in seed.versions.model.objects.order_by("number")] == [
        ("Renamed v1", "admin"),
        ("Renamed v2", "admin"),
    ]


def test_from_upload_to_a_labelled_verdict(admin_client, monkeypatch):
    monkeypatch.setattr(datasets, "wait_for", lambda *_: run_jobs())
    refused = admin_client.post(f"{ROOT}/dataset/add/", {"file": table(header=["note"])})
    assert "No column is named" in refused.text
    admin_client.post(f"{ROOT}/dataset/add/", {"file": table(("ada", "Pain."))})
    form = {"seed": version_of().seed_id, "dataset": Dataset.objects.get().pk}
    admin_client.post(f"{ROOT}/run/add/", form | {"as_of": "2026-06-01", "early_stop": "proven"})
    run_jobs()

    page = f"{ROOT}/reading/{Reading.objects.to_label().get().pk}/change/"
    assert "required" in admin_client.post(page, {"_relevant": "on"}).text
    saved = admin_client.post(page, {"_relevant": "on", "SEVERITY": "Severe"})
    verdict = Verdict.objects.get()
    assert (verdict.label, saved.url) == ("High Risk", f"{ROOT}/verdict/{verdict.pk}/change/")

    admin_client.post(f"{ROOT}/dataset/{form['dataset']}/delete/", {"post": "yes"})
    assert (Dataset.objects.count(), Label.objects.count()) == (0, 0)


def test_a_verdicts_page_marks_the_quote_and_shows_markup_as_text(admin_client, model):
    model.default = reader
    seed = seed_with()
    seed["extract"]["fields"][1]["description"] = "<u>help</u>"
    verdict = run_of(dataset_of(("ada", "<i>Ran.</i>\n<b>Severe pain.")), seed).verdicts.get()
    page = admin_client.get(f"{ROOT}/verdict/{verdict.pk}/change/").text
    assert "&lt;i&gt;Ran.&lt;/i&gt;\n<mark>&lt;b&gt;Severe pain.</mark>" in page
    assert "10 from row 2" in page
    form = admin_client.get(f"{ROOT}/reading/{verdict.readings.get().pk}/change/").text
    assert ["<u>help" in form, "<b>Severe" in form, "&lt;u&gt;help" in form] == [False, False, True]


def test_accepting_suggestions_adds_a_version(admin_client):
    seed = version_of().seed
    chosen = KeywordSuggestion.objects.create(seed=seed, keyword="limp")
    form = {"action": "accept", "_selected_action": [chosen.pk]}
    admin_client.post(f"{ROOT}/keywordsuggestion/", form)
    assert seed.latest.definition["filter"]["keywords"] == ["pain", "ache", "limp"]


@pytest.mark.parametrize(
    "page", ["dataset/add", "run/add", "run/{run}/resume", "reading/{it}/change"]
)
def test_a_viewer_cannot_write(client, django_user_model, page):
    run = run_of(dataset_of(("ada", "Pain.")))
    viewer = django_user_model.objects.create(username="viewer", is_staff=True)
    viewer.user_permissions.set(Permission.objects.filter(codename__startswith="view_"))
    client.force_login(viewer)
    address = f"{ROOT}/{page.format(run=run.pk, it=Reading.objects.get().pk)}/"
    assert client.post(address, {}).status_code == 403
    assert client.get(f"{ROOT}/seed/{run.version.seed_id}/change/").status_code == 200
