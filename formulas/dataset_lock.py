"""The lock that lets one writer at a time change a dataset or its runs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import transaction

from formulas.models import Dataset
from holistic.accounts.members import member_transaction
from holistic.database.batches import Writing
from holistic.errors import NotFound

FEW_ROWS = 1_000
DELETED = "The dataset has been deleted."


@contextmanager
def dataset_transaction(dataset: Dataset, writing: Writing = transaction.atomic) -> Iterator[int]:
    """A transaction in which nobody else changes the dataset. It gives the number of documents."""
    with writing(), member_transaction(dataset.member):
        yield size_of(dataset, lock=True)


def size_of(dataset: Dataset, *, lock: bool = False) -> int:
    """Count the documents. An uploaded dataset only loses them, so any change alters the count."""
    rows = Dataset.objects.select_for_update(no_key=True) if lock else Dataset.objects.all()
    size = rows.filter(pk=dataset.pk).values_list("document_count", flat=True).first()
    if size is None:
        raise NotFound(DELETED)
    return size


def now_or_after_commit(work: Callable[[], object], *, rows: int) -> None:
    """Work on many rows waits for the caller's transaction to end, so it can commit in batches."""
    if rows <= FEW_ROWS:
        work()
    else:
        transaction.on_commit(work)
