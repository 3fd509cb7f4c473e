from formulas.datasets.delete_documents import delete_documents
from formulas.models import Document, Run
from formulas.runs.staff_labels import label_document
from holistic.accounts.actors import SYSTEM
from holistic.jobs.models import Job
from tests.formulas.judging import dataset_of, outcomes, reader, run_of, version_of

DATED = ("subject", "date", "text")


def test_a_run_is_blind_to_documents_after_its_day(api, model):
    notes = dataset_of(
        ("ada", "2026-06-01", "Mild pain."),
        ("ada", "2026-06-02", "Severe pain."),
        ("bob", "2026-07-01", "Severe ache."),
        ("cy", "", "Severe pain, some day."),
        header=DATED,
    )
    run = run_of(notes)
    assert outcomes(run) == {"ada": "Low Risk", "cy": "High Risk"}
    assert run.warnings == ["2 document(s) dated after 2026-06-01 were left out."]
    asked = {"dataset": notes.pk, "as_of": "2026-06-02"}
    assert api.job(f"/api/seeds/{run.version.seed_id}/estimate", asked)["result"]["documents"] == 3

    for document in Document.objects.filter(subject="ada"):
        fields = {"SEVERITY": document.text.split()[0]}
        label_document(actor=SYSTEM, version=run.version, document=document, fields=fields)
    verdict = run.verdicts.get(subject="ada")
    assert (verdict.label, verdict.filtered_out) == ("Low Risk", 0)
    delete_documents(dataset=notes, documents=notes.documents.filter(text="Mild pain."))
    assert outcomes(run) == {"cy": "High Risk"}


def test_a_run_in_which_every_call_failed_has_failed_until_one_is_answered(api, model):
    model.default = {"nonsense": True}
    notes = dataset_of(("ada", "Severe pain."))
    job = api.job(f"/api/seeds/{version_of().seed_id}/runs", {"dataset": notes.pk})
    assert (job["status"], job["error"]["code"]) == ("failed", "every_call_failed")
    Job.objects.all().delete()
    run = Run.objects.get(pk=job["run_id"])
    assert (run.status, outcomes(run)) == ("failed", {"ada": ["High Risk", "Low Risk"]})

    model.default = reader
    assert api.job(f"/api/runs/{run.pk}/resume", {})["result"]["decided"] == 1
    assert api.get(f"/api/runs/{run.pk}").json()["error"] == ""
