import pytest

from formulas.labels import label_document
from formulas.models import Document, Reading
from formulas.seeds import add_version
from holistic.accounts.actors import SYSTEM
from holistic.errors import Invalid
from tests.formulas.judging import dataset_of, outcomes, run_of, seed_with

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
