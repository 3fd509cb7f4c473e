"""Deleting a subject or a document, and erasing a member who is a subject."""

import json

import pytest
from django.contrib.admin.models import LogEntry
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from formulas import dataset_lock
from formulas.datasets import saving
from formulas.datasets.saving import delete_dataset
from formulas.demo import load
from formulas.jobs import finish_changes
from formulas.models import Dataset, Document, Extraction, Reading, Run, Verdict
from formulas.runs import save_verdicts
from formulas.runs.execution import execute
from formulas.runs.staff_labels import label_document
from holistic.accounts.actors import SYSTEM
from holistic.accounts.demo import demo_member
from holistic.accounts.models import Member
from holistic.jobs.models import Job, UploadChunk
from holistic.jobs.queue import retry
from holistic.privacy.erasure import erase_member
from tests.formulas.judging import TODAY, dataset_of, outcomes, reader, run_of, table, version_of
from tests.holistic.privacy.test_erasure import tables_with
from tests.support.api import Api, run_jobs
from tests.support.forms import fields_of

pytestmark = pytest.mark.usefixtures("no_embeddings", "db")

ROWS = [
    ("zqada", "Severe pain in my zqknee."),
    ("zqada", "A mild ache."),
    ("zqada", "A new bicycle."),
    ("ben", "Mild pain in my elbow."),
    ("Zqbea", "Mild pain, and another person."),
]
OTHERS = {"ben": "Low Risk", "Zqbea": "Low Risk"}


@pytest.fixture
def run(model):
    model.default = reader
    run = run_of(dataset_of(*ROWS), early_stop="off")
    bicycle = Document.objects.get(text="A new bicycle.")
    label_document(actor=SYSTEM, version=run.version, document=bicycle, fields=None)
    return run


@pytest.fixture
def member():
    return Member.objects.create(user_id="zqada")


def counts(dataset):
    dataset.refresh_from_db()
    subjects = set(dataset.documents.values_list("subject", flat=True))
    assert dataset.document_count == dataset.documents.count()
    assert dataset.subject_count == len(subjects)
    return dataset.document_count, dataset.subject_count


@pytest.mark.parametrize("first", ["member", "run"])
def test_export_and_erasure_reach_the_subject_and_nobody_else(request, first):
    request.getfixturevalue(first)
    run, member = request.getfixturevalue("run"), request.getfixturevalue("member")
    run.version.seed.suggestions.create(keyword="zqknee", documents=1)
    run.version.seed.suggestions.create(keyword="elbow", documents=1)
    own = Api(member=member)

    text = own.get("/api/user/zqada/export").getvalue().decode()

    export = json.loads(text)
    kinds = ["documents", "labels", "readings", "extractions", "verdicts", "datasets", "runs"]
    assert [len(export[kind]) for kind in kinds] == [3, 1, 3, 3, 1, 0, 0]
    assert export["verdicts"][0]["label"] == "High Risk"
    assert [word for word in ("elbow", "Zqbea") if word in text] == []
    document = export["documents"][0]["id"]
    for path in (f"documents/{document}", f"datasets/{run.dataset_id}/documents?subject=zqada"):
        assert own.get(f"/api/{path}").status_code == own.delete(f"/api/{path}").status_code == 403

    assert own.delete("/api/user/zqada").status_code == 204

    assert tables_with("zqada") | tables_with("zqknee") == set()
    assert (outcomes(run), counts(run.dataset)) == (OTHERS, (2, 2))
    assert (Extraction.objects.count(), run.version.seed.suggestions.count()) == (2, 1)


def test_erasure_reaches_answers_that_outlived_their_dataset(run, member):
    delete_dataset(run.dataset)
    erase_member(member=member)
    assert sorted(Extraction.objects.values_list("subject", flat=True)) == ["Zqbea", "ben"]


def test_a_file_with_no_subjects_belongs_to_no_member():
    dataset = dataset_of(("Everyone's words",), header=("text",))
    erase_member(member=Member.objects.create(user_id="all"))
    assert counts(dataset) == (1, 1)


def test_deleting_a_document_works_its_verdict_out_again(run, api):
    worst = Document.objects.get(text__contains="zqknee")
    assert api.delete(f"/api/documents/{worst.pk}").status_code == 204
    (verdict,) = api.get(f"/api/runs/{run.pk}/verdicts?subject=zqada").json()["results"]
    assert verdict["output"] == {"VERDICT": "Low Risk", "SCORE": 1}
    assert [each["quote"] for each in verdict["evidence"]] == ["A mild ache."]
    assert worst.pk not in [row["document"] for step in verdict["trace"] for row in step["rows"]]
    assert (counts(run.dataset), Extraction.objects.count()) == ((4, 3), 4)
    assert api.delete(f"/api/documents/{worst.pk}").status_code == 404


def test_deleting_a_subject_needs_its_name(run, api):
    path = f"/api/datasets/{run.dataset_id}/documents"
    answers = [api.delete(path + query) for query in ("", "?subject=x", "?subject=zqada")]
    assert [answer.status_code for answer in answers] == [400, 404, 204]
    assert (outcomes(run), counts(run.dataset), tables_with("zqada")) == (OTHERS, (2, 2), set())


def test_a_readiness_rules_copies_are_not_deleted_by_themselves(run, api, ada):
    Dataset.objects.update(member=ada)
    refused = api.delete(f"/api/documents/{Document.objects.first().pk}")
    assert (refused.status_code, counts(run.dataset)) == (409, (5, 3))


def test_admin_deletes_a_document_and_a_subject_and_logs_no_name(run, admin_client):
    elbow = Document.objects.get(subject="ben")
    admin_client.post(f"/admin/formulas/document/{elbow.pk}/delete/", {"post": "yes"})
    address = f"/admin/formulas/dataset/{run.dataset_id}/subject/delete/?name=zqada"
    assert "3 documents, 1 staff label" in admin_client.get(address).text
    admin_client.post(address)
    assert (outcomes(run), counts(run.dataset)) == ({"Zqbea": "Low Risk"}, (1, 1))
    assert (LogEntry.objects.count(), tables_with("zqada")) == (2, set())


def test_the_demos_ada_leaves_home_as_the_erase_page_said(admin_client):
    load(timezone.now())
    ada = demo_member("demo-ada")
    assert ">High Risk<" in admin_client.get("/admin/").text
    address = f"/admin/accounts/member/{ada.pk}/delete/"
    said = admin_client.get(address).context_data["deleted_objects"].shared
    assert said == [("documents", 4), ("verdicts", 1), ("readings and quotes", 4)]
    admin_client.post(address, {"post": "yes"})
    home = admin_client.get("/admin/").text
    assert [word for word in ("Ada", "demo-ada", ">High Risk<") if word in home] == []


def test_the_member_lists_erase_page_posts_its_selection(admin_client, ada, bob):
    asked = {"action": "delete_selected", "_selected_action": [ada.pk]}
    page = admin_client.post("/admin/accounts/member/", asked)
    assert "Erase Ada?" in page.text
    admin_client.post("/admin/accounts/member/", fields_of(page))
    assert list(Member.objects.all()) == [bob]


@pytest.mark.parametrize("moment", range(0, 13, 3))
def test_an_erasure_at_any_moment_of_a_run_leaves_nothing(model, member, moment):
    model.default = reader
    dataset, ticks = dataset_of(*ROWS), iter(range(100))
    run = Run.objects.create(version=version_of(), dataset=dataset, as_of=TODAY, early_stop="off")
    execute(run, progress=lambda *_: next(ticks) == moment and erase_member(member=member))
    assert (outcomes(run), tables_with("zqada")) == (OTHERS, set())


def test_a_large_subject_is_stored_in_parts_and_never_seen_in_part(model, monkeypatch):
    model.default = reader
    monkeypatch.setattr(save_verdicts, "BATCH", 2)
    dataset, seen = dataset_of(*(("ada", f"Mild pain {n}.") for n in range(5))), []
    create = Reading.objects.bulk_create

    def watched(rows):
        seen.append((len(create(rows)), Verdict.objects.count()))
        if len(seen) == 2:
            assert Api().delete(f"/api/documents/{dataset.documents.last().pk}").status_code == 204

    monkeypatch.setattr(Reading.objects, "bulk_create", watched)
    verdict = run_of(dataset, early_stop="off").verdicts.get()
    assert set(seen) == {(1, 0), (2, 0)}
    assert (verdict.output["SCORE"], verdict.readings.count(), Verdict.stored.count()) == (4, 4, 1)


def test_large_work_waits_for_the_commit_and_survives_a_crash(
    run, api, monkeypatch, django_capture_on_commit_callbacks
):
    monkeypatch.setattr(dataset_lock, "FEW_ROWS", 0)
    worst = Document.objects.get(text__contains="zqknee")
    label_document(actor=SYSTEM, version=run.version, document=worst, fields=None)
    assert run.verdicts.get(subject="zqada").status == "undecided"
    with django_capture_on_commit_callbacks(execute=True):
        finish_changes(timezone.now())
    assert outcomes(run)["zqada"] == "Low Risk"
    with django_capture_on_commit_callbacks(execute=True):
        api.delete(f"/api/datasets/{run.dataset_id}")
        assert (Document.objects.count(), Dataset.objects.ready().count()) == (5, 0)
    assert not Dataset.objects.exists()


def upload(api, file):
    return Job.objects.get(
        pk=api.post("/api/datasets", {"file": file}, format="multipart").json()["id"]
    )


def test_an_import_in_flight_leaves_the_erased_member_out(api, member, monkeypatch):
    monkeypatch.setattr(saving, "BATCH", 1)
    batches = saving._batches

    def interrupted(documents):
        for at, batch in enumerate(batches(documents)):
            if at == 1:
                erase_member(member=member)
            yield batch

    monkeypatch.setattr(saving, "_batches", interrupted)
    for _ in ("running", "queued"):
        upload(api, table(*ROWS))
    run_jobs()
    assert [counts(each) for each in Dataset.objects.ready()] == [(2, 2), (2, 2)]
    assert (tables_with("zqada"), UploadChunk.objects.count()) == (set(), 0)


def test_a_failed_imports_file_goes_whether_it_failed_before_or_after(api, member):
    faulty = b"subject,words\nzqada,Hello\n"
    before = upload(api, SimpleUploadedFile("a.csv", faulty))
    run_jobs()
    # A refused file can't be retried at all, so this one stands for an import that crashed.
    Job.objects.filter(pk=before.pk).update(error={"status": 500})
    after = upload(api, SimpleUploadedFile("b.csv", faulty))
    erase_member(member=member)
    assert (before.chunks.exists(), after.chunks.exists()) == (False, True)
    retry(before)
    run_jobs()
    finish_changes(timezone.now())
    before.refresh_from_db()
    assert (UploadChunk.objects.count(), "Upload it again" in before.error["detail"]) == (0, True)
