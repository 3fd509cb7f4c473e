"""Deleting a run or its verdicts, in short transactions."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from formulas.dataset_lock import now_or_after_commit
from formulas.models import Reading, Run, Verdict
from holistic.database.batches import Writing, write_in_batches
from holistic.jobs.queue import cancel

BATCH = 150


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
