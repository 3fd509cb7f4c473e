"""Working a stored verdict out again, after a label or a deletion."""

from collections.abc import Callable
from functools import partial
from uuid import uuid4

from django.db.models import QuerySet

from formulas.dataset_lock import now_or_after_commit
from formulas.models import Reading, Verdict
from formulas.runs.compute_verdict import compute_verdict
from formulas.runs.subject_attributes import read_contexts

WAITING = "Its documents have changed, and it is being worked out again."
_COMPUTED = (
    *("status", "label", "proven", "output", "trace", "possible_verdicts", "error"),
    *("context", "filtered_out", "unread", "partial"),
)
_ON_RECOMPUTE: list[Callable[[Verdict], None]] = []


def on_recompute(listener: Callable[[Verdict], None]) -> None:
    """Have `listener(verdict)` called when a stored verdict has been worked out again."""
    _ON_RECOMPUTE.append(listener)


def mark_outdated(verdicts: QuerySet[Verdict]) -> None:
    """Blank the verdicts until they are recomputed. Call it in the change's own transaction."""
    verdicts.update(
        change_pending=uuid4(),
        status=Verdict.Status.UNDECIDED,
        label="",
        proven=False,
        output={},
        trace=[],
        possible_verdicts=[],
        context={},
        error=WAITING,
    )


def recompute_outdated(verdicts: QuerySet[Verdict]) -> None:
    """Recompute the verdicts that are marked as outdated. Large ones wait until no lock is held."""
    if waiting := list(verdicts.filter(change_pending__isnull=False).values_list("pk", flat=True)):
        rows = Reading.objects.filter(verdict__in=verdicts).count()
        now_or_after_commit(partial(_recompute, waiting), rows=rows)


def _recompute(pks: list[int]) -> None:
    for pk in pks:
        waiting = Verdict.objects.filter(pk=pk, change_pending__isnull=False)
        if (verdict := waiting.select_related("run__version").first()) is None:
            continue
        run = verdict.run
        documents = run.documents.filter(subject=verdict.subject)
        readings = verdict.readings.select_related("document").order_by("pk")
        lean = list(readings.only("verdict", "source", "fields", "document__date"))
        verdict.filtered_out = documents.exclude(pk__in=readings.values("document")).count()
        verdict.context = read_contexts(run.version.formula, documents).of_subject[verdict.subject]
        compute_verdict(verdict, [(reading, reading.document.date) for reading in lean])
        # If there has been a later change, the code that made it recomputes the verdict.
        waiting.filter(change_pending=verdict.change_pending).update(
            change_pending=None, **{name: getattr(verdict, name) for name in _COMPUTED}
        )
        for listener in _ON_RECOMPUTE:
            listener(verdict)
