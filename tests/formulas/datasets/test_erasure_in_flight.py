"""Real threads, so that on PostgreSQL the locks themselves are tested."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from django.db import connection

from formulas.datasets.delete_documents import delete_subject
from formulas.models import Run
from formulas.runs.execution import execute
from formulas.runs.staff_labels import label_document
from holistic.accounts.actors import SYSTEM
from holistic.accounts.models import Member
from holistic.errors import NotFound
from holistic.privacy.erasure import erase_member
from tests.formulas.judging import TODAY, dataset_of, reader, run_of
from tests.holistic.privacy.test_erasure import tables_with


def test_a_run_labels_deletions_and_erasures_at_once(transactional_db, model, no_embeddings):
    names = ["kept", *(f"zq {n}" for n in range(6))]
    members = [Member.objects.create(user_id=name) for name in names[1:4]]
    dataset = dataset_of(*((name, f"Mild pain {name} {n}.") for name in names for n in range(3)))
    earlier = run_of(dataset, max_calls=0)
    run = Run.objects.create(
        version=earlier.version, dataset=dataset, as_of=TODAY, early_stop="off"
    )
    documents, reading = list(dataset.documents.exclude(subject="kept")), threading.Event()
    model.default = lambda seen: reading.set() or reader(seen)

    def label():
        for document in documents:
            with suppress(NotFound):
                label_document(actor=SYSTEM, version=run.version, document=document, fields=None)

    def in_thread(work, *, waits=True):
        try:
            assert not waits or reading.wait(30)
            work()
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        others = [
            label,
            *(lambda member=member: erase_member(member=member) for member in members),
            *(
                lambda name=name: delete_subject(dataset=dataset, subject=name)
                for name in names[4:]
            ),
        ]
        futures = [pool.submit(in_thread, work) for work in others]
        in_thread(lambda: execute(run), waits=False)
    assert [future.exception() for future in futures] == [None] * 7
    dataset.refresh_from_db()
    assert (dataset.document_count, dataset.subject_count, tables_with("zq ")) == (3, 1, set())
    assert run.verdicts.get().output["SCORE"] == 3
