import re
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from formulas.demo import EXAMPLES, load
from formulas.models import Compilation, Dataset, Run, Seed, SeedVersion
from holistic.accounts.models import ApiKey
from holistic.jobs.models import Job
from holistic.staff import repeated_forms
from holistic.staff.jobs import prune_submissions
from holistic.staff.models import Submission
from tests.support.api import run_jobs
from tests.support.forms import fields_of

pytestmark = pytest.mark.usefixtures("no_embeddings")

AGENDA = (EXAMPLES / "overtraining.md").read_text()
COMPILE = "/admin/formulas/compilation/add/"


def test_each_form_sent_twice_makes_one_thing(admin_client):
    load(timezone.now())
    version, dataset = SeedVersion.objects.get(), Dataset.objects.get()
    for model, typed in [
        (Compilation, {"agenda": AGENDA}),
        (Seed, {"source": version.source}),
        (Run, {"version": version.pk, "dataset": dataset.pk, "early_stop": "off"}),
    ]:
        address = f"/admin/{model._meta.app_label}/{model._meta.model_name}/add/"
        before, sent = model.objects.count(), fields_of(admin_client.get(address)) | typed
        first, second = (admin_client.post(address, sent)["Location"] for _ in range(2))
        assert (second, model.objects.count()) == (first, before + 1), model
        admin_client.post(address, fields_of(admin_client.get(address)) | typed)
        assert model.objects.count() == before + 2, model


def test_an_upload_is_a_repeat_only_with_the_same_file(admin_client):
    address = "/admin/formulas/dataset/add/"
    sent = fields_of(admin_client.get(address))
    for text in (b"text\nOne\n", b"text\nOne\n", b"text\nTwo\n"):
        admin_client.post(address, sent | {"file": SimpleUploadedFile("a.csv", text)})
    run_jobs()
    assert sorted(each.documents.get().text for each in Dataset.objects.all()) == ["One", "Two"]


def test_a_repeat_shows_the_same_new_key_which_is_not_stored_readably(admin_client):
    address = "/admin/accounts/apikey/add/"
    sent = fields_of(admin_client.get(address)) | {"name": "Phone"}
    first, second = (admin_client.post(address, sent) for _ in range(2))
    secret = re.search(rf"{ApiKey.objects.get().prefix}[\w-]+", first.text)[0]
    assert secret in second.text
    assert "no-store" in second["Cache-Control"]
    assert secret not in Submission.objects.get().answer
    prune_submissions(timezone.now() + timedelta(hours=25))
    assert not Submission.objects.exists()


def test_a_refusal_or_a_failed_job_may_be_tried_again(admin_client, model):
    def say():
        sent = {"_showing": "1", "message": "Hi"}
        return admin_client.post("/admin/memory/chat/practice/say/", sent).json()["job"]

    admin_client.post(COMPILE, fields_of(admin_client.get(COMPILE)))
    assert not Submission.objects.exists()
    first = say()
    assert say() == first
    Job.objects.update(status="failed")
    assert say() != first


def test_a_repeat_of_a_form_that_never_finished_asks_a_person(admin_client, monkeypatch):
    sent = fields_of(admin_client.get(COMPILE)) | {"agenda": AGENDA}
    admin_client.post(COMPILE, sent)
    Submission.objects.update(answer="")
    monkeypatch.setattr(repeated_forms, "WAIT_SECONDS", 0.05)
    answer = admin_client.post(COMPILE, sent, headers={"Accept": "text/html"})
    assert (answer.status_code, Compilation.objects.count()) == (409, 1)
    assert repeated_forms.UNKNOWN in answer.text


def test_of_two_queued_edits_of_one_agenda_the_second_is_refused_and_kept(admin_client):
    admin_client.post(COMPILE, {"agenda": AGENDA})
    run_jobs()
    address = f"{COMPILE}?seed={Seed.objects.get().pk}"
    edits = [AGENDA.replace("# ", f"# {word} ", 1) for word in ("First", "Second")]
    pages = [fields_of(admin_client.get(address)) | {"agenda": edit} for edit in edits]
    *_, second = (admin_client.post(address, sent)["Location"] for sent in pages)
    run_jobs()
    assert Seed.objects.get().latest.agenda == edits[0]
    page = admin_client.get(second)
    assert "admin saved version 2 after this edit of version 1 began" in page.text
    assert "# Second " in fields_of(page)["agenda"][0]
