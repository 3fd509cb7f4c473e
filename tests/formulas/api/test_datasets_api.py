import io
from datetime import timedelta

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from formulas.datasets import saving, survey
from formulas.models import Dataset, Document, Run
from formulas.models.datasets import MAX_SUBJECT_CHARS
from holistic.accounts.models import Member
from tests.formulas.judging import dataset_of, run_of, table

DATED = ("subject", "text", "date")


def upload(api, file, **fields):
    return api.job("/api/datasets", {"file": file, "name": "Notes", **fields}, format="multipart")


def test_columns_can_be_named_and_the_rest_are_attributes(api):
    rows = [("ada", "One", "03/04/2026", "Golf"), ("ada", "", "", "x"), ("7", "Two", "25/04/2026")]
    file = table(*rows, header=("Who", "Note", "Written", "Sport"))
    job = upload(api, file, text_column="note", subject_column="WHO", date_column="Written")

    pk = job["result"]["id"]
    assert job["result"] == {
        "id": pk,
        "documents": 2,
        "subjects": 2,
        "skipped": 1,
        "warnings": [],
        "left_out": ["Row 3 was left out: it has no text."],
    }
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
        ([("a", "c", "soon")], DATED, {}, "Row 2 was left out: 'soon' is not a date"),
        ([("a", "b", "03/04/2026")], DATED, {}, "ambiguous"),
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
    monkeypatch.setattr(survey, "MAX_DOCUMENTS", 5)
    assert upload(api, table(*rows(limit)))["status"] == "succeeded"
    assert cause in upload(api, table(*rows(limit * 100)))["error"]["detail"]
    assert Dataset.objects.count() == 1


def test_a_no_break_space_is_a_space_except_in_the_text(db):
    rows = [("Ann\xa0Lee", "Sore\xa0knee.", "Night\xa0shift"), ("Ann Lee", "Fine.", "Night shift")]
    notes = dataset_of(*rows, header=("subject", "text", "team"))
    found = [(d.subject, d.text, d.attributes["team"]) for d in notes.documents.order_by("row")]
    assert found == [("Ann Lee", text, "Night shift") for text in ("Sore\xa0knee.", "Fine.")]


def stored(*names):
    return list(Document.objects.order_by("row").values_list(*names))


def test_bad_rows_are_named_and_the_rest_are_stored(api):
    rows = [("a", "One", "46069"), ("a", "Two", "soon"), ("", "Total", ""), ("a", "Three", "n/a")]
    result = upload(api, table(*rows, header=DATED))["result"]
    assert [each[:19] for each in result["left_out"]] == [f"Row {n} was left out:" for n in (3, 4)]
    assert [(text, str(day)) for text, day in stored("text", "date")] == [
        *(("One", "2026-02-16"), ("Three", "None"))
    ]


@pytest.mark.parametrize(
    ("members", "subjects"),
    [([], ["Mira"] * 3), (["mira"], ["mira"] * 3), (["mira", "Mira"], ["mira", "Mira", "Mira"])],
)
def test_letter_case_parts_only_the_ids_of_two_members(db, members, subjects):
    for user_id in members:
        Member.objects.create(user_id=user_id)
    dataset_of(("mira", "One"), ("Mira", "Two"), ("Mira", "Three"), header=("Member", "text"))
    assert stored("subject") == [(subject,) for subject in subjects]


def test_a_member_column_can_be_declined(api):
    file = table(("ada", "One"), ("bo", "Two"), header=("Member", "text"))
    assert upload(api, file, subject_column="-")["result"]["subjects"] == 1


def test_numbers_are_settled_by_their_column_or_else_by_the_others(api):
    text = "subject;text;hours;steps\nZoë;Müde;6,5;8.412\n1,5;Gut;8;11.003\n"
    result = upload(api, SimpleUploadedFile("notes.csv", text.encode("cp1252")))["result"]
    assert [
        tuple(cells[key] for key in ("subject", "hours", "steps"))
        for [cells] in stored("attributes")
    ] == [*(("Zoë", "6.5", "8412"), ("1,5", "8", "11003"))]
    assert result["warnings"] == []
    [warning] = upload(api, table(("One", "8,412"), header=("text", "steps")))["result"]["warnings"]
    assert "'steps'" in warning


def test_every_sheet_is_imported_and_may_name_the_subject(api):
    book = openpyxl.Workbook()
    book.active.append(["Date", "of the last change"])
    for name in ("Ada", "Bo"):
        sheet = book.create_sheet(name)
        sheet.append(["Text"])
        sheet.append([f"By {name}", "aside"] if name == "Bo" else [f"By {name}"])
    book.save(file := io.BytesIO())
    job = upload(api, SimpleUploadedFile("a.xlsx", file.getvalue()), subject_column="sheet")
    assert stored("subject", "row") == [("Ada", 2), ("Bo", 4)]
    assert job["result"]["left_out"] == [
        "The sheet “Sheet” was left out: it lacks the columns that are needed.",
        "Column 2 of “Bo” was left out: it has no name.",
    ]
