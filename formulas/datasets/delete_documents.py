"""Deleting documents, with all that was made from their words."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from formulas.dataset_lock import dataset_transaction, now_or_after_commit
from formulas.models import Dataset, Document, Extraction, KeywordSuggestion, Verdict
from formulas.models.datasets import ONE_SUBJECT
from formulas.runs.extraction.reader import cache_key
from formulas.runs.filter.keywords import Keywords
from formulas.runs.recompute_verdicts import mark_outdated, recompute_outdated
from holistic.database.batches import batched, write_in_batches
from holistic.errors import Conflict, NotFound
from holistic.jobs.models import Job, Status
from holistic.text.words import stems

BATCH = 50
ONLY_A_COPY = (
    "These are copies of a member's messages and check-in notes, and would be copied again. "
    "Delete the message or the note itself, or erase the member."
)


class DocumentToDelete(NamedTuple):
    pk: int
    subject: str
    answer_keys: list[str]


def delete_subject(*, dataset: Dataset, subject: str) -> None:
    documents = dataset.documents.filter(subject=subject)
    if not documents.exists():
        raise NotFound("The dataset has no such subject.")
    delete_documents(dataset=dataset, documents=documents)


def delete_documents(*, dataset: Dataset, documents: QuerySet[Document]) -> None:
    """Verdicts that used them are recomputed, or deleted if the subject has no document left."""
    if dataset.member_id is not None:
        raise Conflict(ONLY_A_COPY)
    rows = documents.count() * (1 + dataset.runs.count())
    now_or_after_commit(partial(delete_now, dataset, documents), rows=rows)


def delete_now(dataset: Dataset, documents: QuerySet[Document]) -> None:
    """Each batch leaves the dataset consistent. Inside a transaction, it is all or nothing."""
    pks = list(documents.filter(dataset=dataset).values_list("pk", flat=True))
    _drop_suggestions(dataset, pks)
    writing = partial(dataset_transaction, dataset)
    write_in_batches(
        _to_delete(dataset, pks), partial(_delete, dataset), size=BATCH, writing=writing
    )
    recompute_outdated(Verdict.objects.filter(run__dataset=dataset, change_pending__isnull=False))


def _texts(pks: list[int]) -> Iterator[tuple[int, str, str]]:
    for batch in batched(pks, BATCH):
        yield from list(Document.objects.filter(pk__in=batch).values_list("pk", "subject", "text"))


def _to_delete(dataset: Dataset, pks: list[int]) -> Iterator[DocumentToDelete]:
    readers = {each for used in dataset.runs.values_list("readers", flat=True) for each in used}
    for pk, subject, text in _texts(pks):
        yield DocumentToDelete(pk, subject, [cache_key(reader, text) for reader in readers])


def _delete(dataset: Dataset, batch: list[DocumentToDelete]) -> None:
    pks = [each.pk for each in batch]
    documents = Document.objects.filter(pk__in=pks)
    subjects = set(documents.values_list("subject", flat=True))
    # An answer is kept if it was first read for another document that still exists.
    keys = [key for each in batch for key in each.answer_keys]
    Extraction.objects.filter(Q(document__in=pks) | Q(document=None, key__in=keys)).delete()
    _, deleted = documents.only("pk", "dataset").delete()
    emptied = {name for name in subjects if not dataset.documents.filter(subject=name).exists()}
    Extraction.objects.filter(document=None, subject__in=emptied - {ONE_SUBJECT}).delete()
    of_runs = {"run__in": dataset.runs.all()}
    # A subject whose other documents all come after a run's `as_of` leaves that run too.
    counted = dataset.documents.filter(subject=OuterRef("subject")).filter(
        Q(date=None) | Q(date__lte=OuterRef("run__as_of"))
    )
    Verdict.stored.filter(~Exists(counted), subject__in=subjects, **of_runs).only("pk").delete()
    mark_outdated(Verdict.objects.filter(subject__in=subjects - emptied, **of_runs))
    Dataset.objects.filter(pk=dataset.pk).update(
        document_count=F("document_count") - deleted.get(Document._meta.label, 0),
        subject_count=F("subject_count") - len(emptied),
    )


def _drop_suggestions(dataset: Dataset, pks: list[int]) -> None:
    """A suggested keyword may be a word of these documents, and its count includes them."""
    counted = KeywordSuggestion.objects.filter(documents__gt=0)
    jobs = Job.objects.filter(
        kind="formulas.suggest_keywords", status=Status.SUCCEEDED, input__dataset=dataset.pk
    )
    results = {pk: result for pk, result in jobs.values_list("pk", "reference") if result}
    offered = {each["keyword"] for result in results.values() for each in result["keywords"]}
    if not (keywords := Keywords([*offered.union(counted.values_list("keyword", flat=True))])):
        return
    used = {keyword for *_, text in _texts(pks) for keyword in keywords.hits(stems(text))}
    with transaction.atomic():
        counted.filter(keyword__in=used).delete()
        for pk, result in results.items():
            kept = [each for each in result["keywords"] if each["keyword"] not in used]
            jobs.filter(pk=pk).update(reference={"keywords": kept})
