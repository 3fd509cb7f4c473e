import json
from importlib import import_module
from unittest.mock import patch

from django.apps import apps
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

from formulas.models import Dataset, Extraction, Label, Seed, SeedVersion
from holistic.accounts.actors import SYSTEM
from holistic.accounts.models import Member
from holistic.privacy.erasure import erase_member
from tests.formulas.judging import (
    SEED,
    add_version,
    dataset_of,
    outcomes,
    reader,
    run_of,
    version_of,
)

MIGRATION = "0006_demo_subjects_are_members"
ADA, BEN = ("Ada (made-up)", "Severe pain."), ("Ben (made-up)", "Mild pain.")


def test_erasing_a_demo_member_reaches_the_released_demos_dataset(db, model, no_embeddings):
    model.default = reader
    demo = run_of(dataset_of(ADA, BEN))
    namesake = run_of(dataset_of(ADA, ("eve", "Mild pain.")))
    Dataset.objects.update(name="Members' notes (made-up)")
    other = run_of(dataset_of(ADA))

    state = MigrationLoader(connection).project_state(("formulas", MIGRATION))
    import_module(f"formulas.migrations.{MIGRATION}").use_member_ids(state.apps, None)
    erase_member(member=Member.objects.create(user_id="demo-ada"))

    assert outcomes(demo) == {"demo-ben": "Low Risk"}
    assert list(demo.dataset.documents.values_list("subject", "attributes")) == [
        ("demo-ben", {"subject": "demo-ben"})
    ]
    assert list(Extraction.objects.values_list("subject", flat=True)) == ["demo-ben"]
    assert outcomes(namesake) == {"Ada (made-up)": "High Risk", "eve": "Low Risk"}
    assert outcomes(other) == {"Ada (made-up)": "High Risk"}


def test_the_latest_version_is_published_and_stored_labels_keep_their_answers(db):
    first, notes = version_of(), dataset_of(ADA, BEN)
    renamed = json.loads(json.dumps(SEED).replace("SEVERITY", "HARM"))
    second = add_version(actor=SYSTEM, seed=first.seed, definition=renamed)
    Seed.objects.update(published_number=None)
    SeedVersion.objects.update(renames={}, published_at=None)
    ada, ben = notes.documents.order_by("row")
    stored = {"seed": first.seed, "version": 9}
    Label.objects.create(document=ada, fields={"SEVERITY": "Severe", "TREATED": None}, **stored)
    Label.objects.create(document=ben, relevant=False, **stored)

    with patch.object(SeedVersion, "save", Model.save):
        import_module("formulas.migrations.0007_drafts_and_labels").publish_and_tie_labels(
            apps, None
        )

    assert Seed.objects.get().published == second
    for version in SeedVersion.objects.all():
        assert outcomes(run_of(notes, version=version)) == {ADA[0]: "High Risk", BEN[0]: "Low Risk"}
