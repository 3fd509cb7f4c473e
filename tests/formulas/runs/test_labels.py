import pytest

from formulas.datasets.columns import ColumnMapping
from formulas.datasets.importing import import_dataset
from formulas.models import Document, Reading
from formulas.runs.staff_labels import label_document
from formulas.seeds.versions import add_version
from holistic.accounts.actors import SYSTEM
from holistic.errors import Invalid
from tests.formulas.judging import dataset_of, outcomes, run_of, seed_with, table

LABELLED = ("subject", "text", "Severity")
BOTH_FIELDS = seed_with(points="CASE WHEN SEVERITY = 'Severe' AND NOT TREATED THEN 10 ELSE 1 END")


def label(run, text, fields):
    document = Document.objects.get(text=text)
    label_document(actor=SYSTEM, version=run.version, document=document, fields=fields)


def test_an_imported_label_passes_the_filter_and_beats_the_model(model):
    notes = dataset_of(
        ("ada", "Ouch.", " severe"), ("bob", "Severe pain.", "Mild"), header=LABELLED
    )
    run = run_of(notes)
    assert (run.model_calls, outcomes(run)) == (0, {"ada": "High Risk", "bob": "Low Risk"})


def test_the_model_fills_in_only_the_fields_that_have_no_column(model):
    notes = dataset_of(("ada", "Mild pain; saw the physio.", "Severe"), header=LABELLED)
    assert run_of(notes, BOTH_FIELDS).model_calls == 1
    assert Reading.objects.get().fields == {"SEVERITY": "Severe", "TREATED": True}


def test_with_no_model_a_flag_with_no_column_is_unset_and_the_run_says_so(db):
    run = run_of(dataset_of(("ada", "Ouch.", "Severe"), header=LABELLED), BOTH_FIELDS)
    assert outcomes(run) == {"ada": "High Risk"}
    assert "no column for TREATED" in run.warnings[0]


def test_a_faulty_label_is_refused_with_its_row(db):
    with pytest.raises(Invalid, match=r"Row 3 has a faulty label.*SEVERITY.*'Awful'"):
        run_of(dataset_of(("ada", "a", "Mild"), ("ada", "b", "Awful"), header=LABELLED))


def test_labelling_decides_a_verdict_and_can_be_corrected(db):
    run = run_of(dataset_of(("ada", "Pain."), ("ada", "Ouch."), ("bob", "Ache.")))
    assert Reading.objects.to_label().count() == 2

    label(run, "Pain.", {"severity": "severe"})
    assert outcomes(run) == {"ada": "High Risk", "bob": ["High Risk", "Low Risk"]}
    label(run, "Pain.", None)
    assert outcomes(run)["ada"] == "Low Risk"
    label(run, "Ouch.", {"SEVERITY": "Severe"})
    verdict = run.verdicts.get(subject="ada")
    assert (verdict.label, verdict.filtered_out, verdict.partial) == ("High Risk", 0, False)
    assert verdict.trace[0]["rows"] == [
        {"document": Document.objects.get(text="Ouch.").pk, "adds": 10}
    ]


def test_a_staff_label_beats_columns_in_later_versions_while_its_values_exist(model):
    notes = dataset_of(("ada", "Mild pain.", "Mild"), header=LABELLED)
    run = run_of(notes)
    label(run, "Mild pain.", {"SEVERITY": "Severe"})

    later = add_version(actor=SYSTEM, seed=run.version.seed, definition=BOTH_FIELDS)
    assert outcomes(run_of(notes, version=later)) == {"ada": "High Risk"}

    renamed = seed_with(points="CASE SEVERITY WHEN 'Grave' THEN 10 ELSE 1 END")
    renamed["extract"]["fields"][0]["values"] = {"Mild": "", "Grave": ""}
    later = add_version(actor=SYSTEM, seed=run.version.seed, definition=renamed)
    assert outcomes(run_of(notes, version=later)) == {"ada": "Low Risk"}
    assert not model.requests


def with_field(name):
    seed = seed_with()
    seed["extract"]["fields"].append({"name": name, "type": "string"})
    return seed


def test_the_subject_column_does_not_label_a_field_named_subject(db):
    notes = dataset_of(("ada", "Severe pain.", ""), ("ada", "Lunch.", ""), header=LABELLED)
    verdict = run_of(notes, with_field("SUBJECT")).verdicts.get()
    assert (verdict.status, verdict.unread, verdict.filtered_out) == ("undecided", 1, 1)


def test_a_column_named_subject_is_a_label_when_another_names_the_subjects(db):
    file = table(("ada", "Knee", "Ouch.", "Severe"), header=("member", *LABELLED))
    notes, _ = import_dataset(file, name="Notes", mapping=ColumnMapping(subject_column="member"))
    run_of(notes, with_field("SUBJECT"))
    assert Reading.objects.get().fields == {"SUBJECT": "Knee", "SEVERITY": "Severe"}
