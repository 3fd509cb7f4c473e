from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from formulas.datasets import importing, saving
from formulas.models import Dataset, Document, Run
from formulas.models.datasets import MAX_SUBJECT_CHARS
from tests.formulas.judging import dataset_of, run_of, table

DATED = ("subject", "text", "date")


def upload(api, file, **fields):
    return api.job("/api/datasets", {"file": file, "name": "Notes", **fields}, format="multipart")


def test_columns_can_be_named_and_the_rest_are_attributes(api):
    rows = [("ada", "One", "03/04/2026", "Golf"), ("ada", "", "", "x"), ("7", "Two", "25/04/2026")]
    file = table(*rows, header=("Who", "Note", "Written", "Sport"))
    job = upload(api, file, text_column="note", subject_column="WHO", date_column="Written")

    pk = job["result"]["id"]
    assert job["result"] == {"id": pk, "documents": 2, "subjects": 2, "skipped": 1}
    documents = api.get(f"/api/datasets/{pk}/documents").json()["results"]
    assert [(d["row"], d["subject"], d["text"], d["date"], d["attributes"]) for d in documents] == [
        (2, "ada", "One", "2026-04-03", {"who": "ada", "sport": "Golf"}),
        (4, "7", "Two", "2026-04-25", {"who": "7"}),
    ]


def test_only_the_text_is_required(api):
    assert upload(api, table(["One"], ["Two"], header=["text"]))["result"]["subjects"] == 1


@pytest.mark.parametrize(
    ("rows", "header", "fields", "cause"),
    [
        ([("a", "b")], ("subject", "note"), {}, "No column is named 'text'"),
        ([("a", "b")], ("subject", "text"), {"date_column": "day"}, "No column is named 'day'"),
        ([("a", "b", "c")], ("text", "Mood", "mood"), {}, "names the column 'mood' twice"),
        ([], DATED, {}, "No row has any text"),
        ([("a", "b", "2026-01-01"), ("a", "c", "soon")], DATED, {}, "Row 3, column 'date'"),
        ([("a", "b", "03/04/2026")], DATED, {}, "ambiguous"),
        ([("a", "b", ""), ("", "Total", "")], DATED, {}, "Row 3 has nothing in the column"),
    ],
)
def test_a_faulty_file_is_refused_and_stores_nothing(api, rows, header, fields, cause):
    job = upload(api, table(*rows, header=header), **fields)
    assert job["status"] == "failed"
    assert cause in job["error"]["detail"]
    assert not Dataset.objects.exists()


def test_an_interrupted_import_leaves_nothing(db, monkeypatch):
    monkeypatch.setattr(saving, "BATCH", 1)

    def documents():
        yield Document(row=1, subject="ada", text="One")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        saving.store_dataset(documents(), name="Notes")
    assert (Dataset.objects.count(), Document.objects.count()) == (0, 0)


def test_what_a_killed_import_left_is_hidden_then_dropped(api):
    kept, left = dataset_of(("ada", "One")), Dataset.objects.create(name="Half")
    assert api.get(f"/api/datasets/{left.pk}").status_code == 404
    saving.drop_abandoned(timezone.now() + timedelta(days=2))
    assert list(Dataset.objects.all()) == [kept]


def test_deleting_a_dataset_deletes_its_runs(api):
    notes = dataset_of(("ada", "Pain."))
    run_of(notes)
    assert api.delete(f"/api/datasets/{notes.pk}").status_code == 204
    assert (Document.objects.count(), Run.objects.count()) == (0, 0)


def test_two_encodings_of_an_accent_are_one_subject(db):
    assert dataset_of(("Zo\u00eb", "One"), ("Zoe\u0308", "Two")).subject_count == 1


def test_a_text_keeps_its_outer_spaces_and_a_blank_one_is_left_out(api):
    file = SimpleUploadedFile("notes.json", b'[{"text": "  One\\n"}, {"text": " ", "n": 1}]')
    assert upload(api, file)["result"]["skipped"] == 1
    assert Document.objects.get().text == "  One\n"


@pytest.mark.parametrize(
    ("rows", "limit", "cause"),
    [
        (lambda n: [("ada", "x")] * n, 5, "at most 5 documents"),
        (lambda n: [("a" * n, "x")], MAX_SUBJECT_CHARS, "a subject has 255 characters"),
    ],
)
def test_the_limits_of_a_dataset(api, monkeypatch, rows, limit, cause):
    monkeypatch.setattr(importing, "MAX_DOCUMENTS", 5)
    assert upload(api, table(*rows(limit)))["status"] == "succeeded"
    assert cause in upload(api, table(*rows(limit * 100)))["error"]["detail"]
    assert Dataset.objects.count() == 1


def test_a_no_break_space_is_a_space_except_in_the_text(db):
    rows = [("Ann\xa0Lee", "Sore\xa0knee.", "Night\xa0shift"), ("Ann Lee", "Fine.", "Night shift")]
    notes = dataset_of(*rows, header=("subject", "text", "team"))
    found = [(d.subject, d.text, d.attributes["team"]) for d in notes.documents.order_by("row")]
    assert found == [("Ann Lee", text, "Night shift") for text in ("Sore\xa0knee.", "Fine.")]
