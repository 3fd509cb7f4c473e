from importlib import import_module

from django.db import connection
from django.db.migrations.loader import MigrationLoader

from formulas.models import Dataset, Extraction
from holistic.accounts.models import Member
from holistic.privacy.erasure import erase_member
from tests.formulas.judging import dataset_of, outcomes, reader, run_of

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
