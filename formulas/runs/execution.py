"""A run from start to finish. It can be repeated: what was paid for is in the cache."""

import time

from django.db import transaction
from django.utils import timezone

from formulas.dataset_lock import dataset_transaction, size_of
from formulas.models import Label, Run, Verdict
from formulas.runs.dataset_progress import DatasetProgress
from formulas.runs.delete_runs import delete_verdicts
from formulas.runs.extraction.reader import Reader
from formulas.runs.model_calls import ModelCalls, cached
from formulas.runs.save_verdicts import save_verdicts
from formulas.runs.select_documents import select
from formulas.runs.staff_labels import apply_label
from formulas.runs.subjects_to_read import Subject
from holistic.database.batches import Writing
from holistic.errors import Invalid
from holistic.jobs.context import OnProgress
from holistic.llm.failures import ModelFailure

SAVE_EVERY_SUBJECTS = 200
SAVE_EVERY_SECONDS = 1
CUT_SHORT = "Documents that match no keyword were left unread, and may be relevant."


def lane_of(run: Run) -> str:
    """Runs of one seed on one dataset take turns, so the second finds the first one's answers."""
    return f"formulas:{run.version.seed_id}:{run.dataset_id}"


def require_dates(run: Run) -> None:
    if run.version.formula.needs_dates and (
        undated := run.dataset.documents.filter(date=None).order_by("row").first()
    ):
        message = (
            "The seed reads REVIEW_DATE or AGE_YEARS, so every document needs a date, "
            f"but row {undated.row} has none."
        )
        raise Invalid({"dataset": message}, code="dates_needed")


def execute(
    run: Run,
    *,
    writing: Writing = transaction.atomic,
    progress: OnProgress = lambda done, total: None,
) -> None:
    """Give every subject a verdict. `progress` is called often, and may raise to stop."""
    require_dates(run)
    started, size = timezone.now(), size_of(run.dataset)
    reader = Reader(run.version.formula, run.dataset.member)
    selection = select(run, reader, lambda: progress(0, run.dataset.document_count))
    with writing():
        run.warnings, run.finished_at, run.coverage = selection.warnings, None, {}
        run.readers = list(dict.fromkeys([*run.readers, reader.identity]))
        run.save(update_fields=["warnings", "finished_at", "coverage", "readers"])
    delete_verdicts(Verdict.stored.filter(run=run), writing)

    batch: list[Subject] = []
    saved_at = time.monotonic()
    with ModelCalls(run, reader, cached(selection.subjects)) as calls:
        reading = DatasetProgress(run, selection, calls, progress)
        for subject in reading.finished_subjects():
            batch.append(subject)
            waited = time.monotonic() - saved_at
            if len(batch) >= SAVE_EVERY_SUBJECTS or waited > SAVE_EVERY_SECONDS:
                save_verdicts(run, batch, size=size, writing=writing)
                batch, saved_at = [], time.monotonic()
    save_verdicts(run, batch, size=size, writing=writing)

    labels = Label.objects.filter(seed=run.version.seed_id, document__dataset=run.dataset)
    for pk in list(labels.filter(updated_at__gte=started).values_list("pk", flat=True)):
        with dataset_transaction(run.dataset, writing):
            for label in labels.filter(pk=pk):
                apply_label(label)
    coverage = reading.coverage()
    warnings = selection.warnings + calls.warnings
    if coverage["cut_short"]:
        warnings.append(f"{coverage['cut_short']} {CUT_SHORT}")
    with writing():
        run.warnings, run.finished_at = warnings, timezone.now()
        run.error, run.coverage = calls.error, coverage
        run.save(update_fields=["warnings", "finished_at", "error", "coverage"])


def require_answers(*runs: Run) -> None:
    """Fail the job of a run in which every call failed. Its verdicts are kept."""
    for run in runs:
        if run.error:
            raise ModelFailure(run.error, code="every_call_failed")
