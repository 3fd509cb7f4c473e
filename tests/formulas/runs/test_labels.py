import json

import pytest

from formulas.datasets.columns import ColumnMapping
from formulas.datasets.importing import import_dataset
from formulas.models import Document, Reading
from formulas.runs.staff_labels import label_document
from formulas.seeds.versions import check_version, store_version
from holistic.accounts.actors import SYSTEM
from holistic.errors import Invalid
from tests.formulas.judging import SEED, add_version, dataset_of, outcomes, run_of, seed_with, table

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


def revised(run, seed, **options):
    checked = check_version(seed, seed=run.version.seed, **options)
    return store_version(actor=SYSTEM, checked=checked)


def respelt(seed, old, new):
    return json.loads(json.dumps(seed).replace(old, new))


def with_new_flag():
    seed = seed_with(points="CASE WHEN SEVERITY = 'Severe' OR FAINTED THEN 10 ELSE 1 END")
    seed["extract"]["fields"].append({"name": "FAINTED", "type": "bool"})
    return seed


def test_no_kind_of_label_answers_a_field_that_was_added_later(db):
    rows = [("ada", "Pain.", ""), ("bob", "Ache.", ""), ("cy", "Sore.", "Mild")]
    run = run_of(dataset_of(*rows, header=LABELLED))
    label(run, "Pain.", {"SEVERITY": "Mild"})
    label(run, "Ache.", None)
    assert set(outcomes(run).values()) == {"Low Risk"}

    later = run_of(run.dataset, version=revised(run, with_new_flag()))
    assert list(outcomes(later).values()) == [["High Risk", "Low Risk"]] * 3


@pytest.mark.parametrize(("fainted", "score"), [(True, 10), (False, 0)])
def test_not_relevant_stands_unless_a_new_field_finds_something(model, fainted, score):
    run = run_of(dataset_of(("ada", "Pain, and I fainted.")), max_calls=0)
    label(run, "Pain, and I fainted.", None)
    found = {"SEVERITY": "Severe", "TREATED": False, "FAINTED": fainted}
    model.default = {"relevant": True, "evidence": [1], **found}
    later = run_of(run.dataset, version=revised(run, with_new_flag()))
    assert later.verdicts.get().output["SCORE"] == score


def test_labels_and_columns_follow_a_renamed_field_both_ways(db):
    run = run_of(dataset_of(("ada", "Pain.", ""), ("bob", "Ache.", "Severe"), header=LABELLED))
    label(run, "Pain.", {"SEVERITY": "Severe"})
    version = revised(run, respelt(SEED, "SEVERITY", "HARM"))
    assert version.renames == {"SEVERITY": "HARM"}
    later = run_of(run.dataset, version=version)
    assert outcomes(later) == {"ada": "High Risk", "bob": "High Risk"}
    label(later, "Pain.", {"HARM": "Mild"})
    assert outcomes(run)["ada"] == outcomes(later)["ada"] == "Low Risk"


def test_a_label_for_another_question_overwrites_nothing(db):
    run = run_of(dataset_of(("ada", "Pain.")))
    label(run, "Pain.", {"SEVERITY": "Severe"})
    other = respelt(respelt(SEED, "SEVERITY", "WORRY"), "Had to stop", "Can't sleep for it")
    later = run_of(run.dataset, version=revised(run, other))
    assert outcomes(later) == {"ada": ["High Risk", "Low Risk"]}
    label(later, "Pain.", {"WORRY": "Mild"})
    assert outcomes(later) == {"ada": "Low Risk"}
    assert (
        outcomes(run) == outcomes(run_of(run.dataset, version=run.version)) == {"ada": "High Risk"}
    )


def test_a_name_that_is_used_again_is_a_new_question(db):
    run = run_of(dataset_of(("ada", "Pain.")))
    label(run, "Pain.", {"SEVERITY": "Severe"})
    seed = seed_with()
    seed["extract"]["fields"].append(SEED["extract"]["fields"][0] | {"name": "HARM"})
    later = run_of(run.dataset, version=revised(run, seed, renames={"severity": "harm"}))
    assert outcomes(later) == {"ada": ["High Risk", "Low Risk"]}


def test_a_label_can_be_listed_read_and_removed(api):
    run = run_of(dataset_of(("ada", "Pain.", "Mild"), ("bob", "Ache.", ""), header=LABELLED))
    here = f"/api/seeds/{run.version.seed_id}/labels"
    for document in Document.objects.all():
        api.put(f"{here}/{document.pk}", {"fields": {"SEVERITY": "Severe"}})
    listed = api.get(here).json()["results"]
    assert outcomes(run) == {"ada": "High Risk", "bob": "High Risk"}
    for each in listed:
        assert api.get(f"{here}/{each['document']}").json() == each
        assert api.delete(f"{here}/{each['document']}").status_code == 204
    assert outcomes(run) == {"ada": "Low Risk", "bob": ["High Risk", "Low Risk"]}


def test_admin_labels_a_document_that_was_filtered_out_or_never_run(admin_client):
    run = run_of(dataset_of(("ada", "Ouch.")))
    unrun = dataset_of(("bob", "Oof."))
    for document in Document.objects.all():
        address = f"/admin/formulas/document/{document.pk}/label/"
        assert document.text in admin_client.get(address).text
        form = {"field-SEVERITY": "Severe", "field-TREATED": "False"}
        assert "Labelled." in admin_client.post(address, form, follow=True).text
    assert outcomes(run) == {"ada": "High Risk"}
    assert outcomes(run_of(unrun, version=run.version)) == {"bob": "High Risk"}


def test_a_column_that_only_shares_a_name_can_be_ignored(api, admin_client, model):
    notes = dataset_of(("ada", "Severe pain.", "P2"), header=LABELLED)
    refused = api.patch(f"/api/datasets/{notes.pk}", {"ignored_columns": ["mood"]})
    assert refused.json()["errors"] == {"ignored_columns": ["The dataset has no column mood."]}
    admin_client.post(f"/admin/formulas/dataset/{notes.pk}/ignore/", {"ignored": "severity"})
    notes.refresh_from_db()
    assert outcomes(run_of(notes)) == {"ada": "High Risk"}
    assert (
        api.patch(f"/api/datasets/{notes.pk}", {"ignored_columns": []}).json()["ignored_columns"]
        == []
    )

    file, mapping = (
        table(("ada", "Mild pain.", "Severe"), header=LABELLED),
        ColumnMapping(ignored_columns="Severity"),
    )
    assert outcomes(run_of(import_dataset(file, name="N", mapping=mapping)[0])) == {
        "ada": "Low Risk"
    }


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
