"""Storing and deleting a run's verdicts in short transactions. None is ever seen in part."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from formulas.datasets.locks import changing, now_or_after_commit, size_of
from formulas.models import Reading, Run, Verdict
from formulas.runs.context import read_contexts
from formulas.runs.subjects import Subject
from formulas.runs.verdicts import settle
from holistic.database.batches import Writing, write_in_batches
from holistic.errors import NotFound
from holistic.jobs.queue import cancel

BATCH = 150


class DocumentsDeleted(Exception):
    pass


def save_verdicts(run: Run, subjects: Sequence[Subject], *, size: int, writing: Writing) -> None:
    """`size` is the dataset's when the subjects were chosen. What has gone since is left out."""
    for group in _groups(subjects):
        while True:
            now = size_of(run.dataset)
            try:
                _save(run, group if now == size else _remaining(run, group), now, writing)
                break
            except DocumentsDeleted:
                delete_verdicts(Verdict.stored.filter(run=run, is_whole=False), writing)


def delete_verdicts(verdicts: QuerySet[Verdict], writing: Writing = transaction.atomic) -> None:
    """Pass rows of `Verdict.stored`, since each is hidden before it loses its readings."""
    write_in_batches(
        list(verdicts.values_list("pk", flat=True)),
        lambda pks: Verdict.objects.filter(pk__in=pks).update(is_whole=False),
        size=BATCH,
        writing=writing,
    )
    hidden = verdicts.filter(is_whole=False)
    delete_for_good(Reading.objects.filter(verdict__in=hidden), size=3 * BATCH, writing=writing)
    delete_for_good(hidden, size=BATCH, writing=writing)


def delete_for_good(
    rows: QuerySet[Any], *, size: int, writing: Writing = transaction.atomic
) -> None:
    """For rows that can't stop matching. Testing the filter again would cost each batch a scan."""
    table = rows.model._base_manager
    pks = list(rows.values_list("pk", flat=True))
    write_in_batches(
        pks,
        lambda batch: table.filter(pk__in=batch).only("pk").delete(),
        size=size,
        writing=writing,
    )


def delete_run(run: Run) -> None:
    """It stops reading first. The answers that it paid for stay."""

    def delete() -> None:
        delete_verdicts(Verdict.stored.filter(run=run.pk))
        Run.objects.filter(pk=run.pk).delete()

    if run.job:
        cancel(run.job)
    now_or_after_commit(delete, rows=run.dataset.document_count)


def _groups(subjects: Sequence[Subject]) -> Iterator[list[Subject]]:
    """Each fits in one batch, or is one subject."""
    group: list[Subject] = []
    rows = 0
    for subject in subjects:
        if group and rows + 1 + len(subject.candidates) > BATCH:
            yield group
            group, rows = [], 0
        group.append(subject)
        rows += 1 + len(subject.candidates)
    if group:
        yield group


def _remaining(run: Run, subjects: list[Subject]) -> list[Subject]:
    documents = run.dataset.documents.filter(subject__in=[subject.name for subject in subjects])
    left = dict(documents.values_list("pk", "subject"))
    counts = Counter(left.values())
    contexts = read_contexts(run.version.formula, documents).of_subject
    return [
        replace(
            subject,
            candidates=(kept := [each for each in subject.candidates if each.document_id in left]),
            filtered_out=counts[subject.name] - len(kept),
            context=contexts[subject.name],
        )
        for subject in subjects
        if counts[subject.name]
    ]


def _save(run: Run, subjects: list[Subject], size: int, writing: Writing) -> None:
    verdicts, readings = [], []
    for subject in subjects:
        verdict = Verdict(
            run=run,
            subject=subject.name,
            context=subject.context,
            filtered_out=subject.filtered_out,
            is_whole=len(subject.candidates) < BATCH,
        )
        in_file_order = sorted(subject.candidates, key=lambda candidate: candidate.document_id)
        dated = [(each.as_reading(verdict), each.date) for each in in_file_order]
        settle(verdict, dated)
        verdicts.append(verdict)
        readings += [reading for reading, _ in dated]

    @contextmanager
    def unchanged() -> Iterator[None]:
        with changing(run.dataset, writing) as now:
            if now != size:
                raise DocumentsDeleted
            if not Run.objects.filter(pk=run.pk).exists():
                raise NotFound("The run has been deleted.")
            yield

    def write(rows: list[Verdict | Reading]) -> None:
        Verdict.objects.bulk_create(row for row in rows if isinstance(row, Verdict))
        Reading.objects.bulk_create(row for row in rows if isinstance(row, Reading))

    in_order: list[Verdict | Reading] = [*verdicts, *readings]
    write_in_batches(in_order, write, size=BATCH, writing=unchanged)
    if hidden := [verdict.pk for verdict in verdicts if not verdict.is_whole]:
        with unchanged():
            Verdict.stored.filter(pk__in=hidden).update(is_whole=True)
