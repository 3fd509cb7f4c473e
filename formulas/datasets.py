"""Storing and deleting datasets."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import islice

from django.db import transaction

from formulas.models import Dataset, Document, Verdict
from holistic.accounts.models import Member
from holistic.batches import Writing

BATCH = 500
ABANDONED_AFTER = timedelta(days=1)


def store_dataset(
    documents: Iterable[Document],
    *,
    name: str,
    columns: Iterable[str] = (),
    member: Member | None = None,
    writing: Writing = transaction.atomic,
) -> Dataset:
    """Store unsaved documents, all or none. With a `member`, erasing them erases it all."""
    with writing():
        dataset = Dataset.objects.create(name=name[:200], columns=list(columns), member=member)
    subjects: set[str] = set()
    stream = iter(documents)
    try:
        while batch := list(islice(stream, BATCH)):
            for document in batch:
                document.dataset = dataset
                subjects.add(document.subject)
            with writing():
                dataset.document_count += len(Document.objects.bulk_create(batch))
        dataset.subject_count, dataset.is_ready = len(subjects), True
        with writing():
            dataset.save()
    except BaseException:  # A cancelled job is not an Exception.
        delete_dataset(dataset)
        raise
    return dataset


@transaction.atomic
def delete_dataset(dataset: Dataset) -> None:
    """Its labels and runs go too. Django would load every text in order to delete it."""
    Verdict.objects.filter(run__dataset=dataset).only("pk").delete()
    dataset.documents.only("pk", "dataset").delete()
    dataset.delete()


def drop_abandoned(now: datetime) -> None:
    """Delete the hidden rows of imports whose worker was killed."""
    for dataset in Dataset.objects.filter(is_ready=False, created_at__lt=now - ABANDONED_AFTER):
        delete_dataset(dataset)
