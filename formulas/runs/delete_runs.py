"""Deleting a run or its verdicts, in short transactions."""

from django.db import transaction
from django.db.models import QuerySet

from formulas.dataset_lock import now_or_after_commit
from formulas.models import Reading, Run, Verdict
from holistic.database.batches import Writing, batched, delete_in_batches, write_in_batches
from holistic.jobs.queue import cancel

BATCH = 150
READINGS_BATCH = 450


def delete_verdicts(verdicts: QuerySet[Verdict], writing: Writing = transaction.atomic) -> None:
    """Pass rows of `Verdict.stored`, since each is hidden before it loses its readings."""
    pks = list(verdicts.values_list("pk", flat=True))
    write_in_batches(
        pks,
        lambda batch: Verdict.objects.filter(pk__in=batch).update(is_whole=False),
        size=BATCH,
        writing=writing,
    )
    # Taking a few verdicts at a time saves each batch from passing over those already emptied.
    for some in batched(pks, READINGS_BATCH):
        hidden = Verdict.stored.filter(pk__in=some, is_whole=False)
        readings = Reading.objects.filter(verdict__in=hidden)
        delete_in_batches(readings, size=READINGS_BATCH, writing=writing)
        delete_in_batches(hidden, size=BATCH, writing=writing)


def delete_run(run: Run) -> None:
    """Cancel the run's job and delete the run. The model's answers stay in the cache."""

    def delete() -> None:
        delete_verdicts(Verdict.stored.filter(run=run.pk))
        Run.objects.filter(pk=run.pk).delete()

    if run.job:
        cancel(run.job)
    now_or_after_commit(delete, rows=run.dataset.document_count)
