"""Storing and deleting datasets."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta
from functools import partial

from django.db import transaction
from django.db.models import F

from formulas.dataset_lock import now_or_after_commit
from formulas.models import Dataset, Document, Verdict
from formulas.runs.delete_runs import delete_verdicts
from holistic.accounts.models import Member
from holistic.database.batches import Writing, delete_in_batches, write_in_batches
from holistic.errors import Invalid
from holistic.jobs.models import Job
from holistic.jobs.queue import cancel
from holistic.tables import column_key

BATCH = 100
BATCH_CHARS = 500_000
ABANDONED_AFTER = timedelta(days=1)

Erased = Callable[[], Callable[[str], bool]]
"""Called in each transaction. It gives a test for the subjects that must not be stored."""


def nobody() -> Callable[[str], bool]:
    return lambda subject: False


def store_dataset(
    documents: Iterable[Document],
    *,
    name: str,
    columns: Iterable[str] = (),
    ignored: Iterable[str] = (),
    member: Member | None = None,
    writing: Writing = transaction.atomic,
    erased: Erased = nobody,
) -> Dataset:
    """Store unsaved documents, all or none. With a `member`, erasing them erases it all."""
    with writing():
        dataset = Dataset.objects.create(name=name[:200], columns=list(columns), member=member)
        ignore_columns(dataset, ignored)
    row = Dataset.objects.filter(pk=dataset.pk)
    subjects: set[str] = set()

    def store(batch: list[Document]) -> None:
        is_erased = erased()
        batch = [document for document in batch if not is_erased(document.subject)]
        for document in batch:
            document.dataset = dataset
        Document.objects.bulk_create(batch)
        new = {document.subject for document in batch} - subjects
        subjects.update(new)
        # An erasure may be taking documents out meanwhile.
        row.update(
            document_count=F("document_count") + len(batch),
            subject_count=F("subject_count") + len(new),
        )

    try:
        write_in_batches(_batches(documents), lambda one: store(*one), size=1, writing=writing)
        with writing():
            row.update(is_ready=True)
            dataset.refresh_from_db()
    except BaseException:  # A cancelled job is not an Exception.
        delete_dataset(dataset)
        raise
    return dataset


def _batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    batch: list[Document] = []
    characters = 0
    for document in documents:
        batch.append(document)
        characters += len(document.text) + sum(map(len, document.attributes.values()))
        if len(batch) >= BATCH or characters >= BATCH_CHARS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def ignore_columns(dataset: Dataset, names: Iterable[str]) -> None:
    """Have runs never read these columns as labels. They are still attributes."""
    keys = list(dict.fromkeys(map(column_key, names)))
    if unknown := [key for key in keys if key not in dataset.columns]:
        raise Invalid({"ignored_columns": f"The dataset has no column {unknown[0][:200]}."})
    dataset.ignored_columns = keys
    Dataset.objects.filter(pk=dataset.pk).update(ignored_columns=keys)


def delete_dataset(dataset: Dataset) -> None:
    """Its labels and runs go too. It is hidden first, in case the process is killed."""
    for job in Job.objects.filter(pk__in=dataset.runs.values("job")).unfinished():
        cancel(job)
    Dataset.objects.filter(pk=dataset.pk).update(is_ready=False)
    rows = dataset.document_count * (1 + dataset.runs.count())
    now_or_after_commit(partial(_delete, dataset.pk), rows=rows)


def _delete(dataset: int) -> None:
    delete_verdicts(Verdict.stored.filter(run__dataset=dataset))
    delete_in_batches(Document.objects.filter(dataset=dataset), size=BATCH)
    Dataset.objects.filter(pk=dataset).delete()


def drop_abandoned(now: datetime) -> None:
    """Delete the hidden rows of imports and deletions whose process was killed."""
    for dataset in Dataset.objects.filter(is_ready=False, created_at__lt=now - ABANDONED_AFTER):
        delete_dataset(dataset)
