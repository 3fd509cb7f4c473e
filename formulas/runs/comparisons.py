"""Two versions of a seed over one dataset: whose verdict would change."""

from collections import Counter
from datetime import date
from typing import Any

from django.db import transaction
from django.db.models import Case, F, OuterRef, Q, QuerySet, Subquery, Value, When
from pydantic import BaseModel

from formulas.dataset_lock import dataset_transaction
from formulas.models import Comparison, Dataset, Reading, Run, SeedVersion, Verdict
from formulas.runs.execution import execute, lane_of, require_answers, require_dates
from formulas.runs.recompute_verdicts import mark_outdated, recompute_outdated
from holistic.accounts.actors import Actor
from holistic.database.batches import Writing
from holistic.errors import Invalid, NotFound
from holistic.jobs.context import JobContext
from holistic.jobs.models import Job
from holistic.jobs.queue import enqueue
from holistic.jobs.registry import job

CHANGED, UNKNOWN, SAME = CHANGES = ("changed", "unknown", "same")


class ComparisonRequest(BaseModel):
    comparison: int


def check_comparison(before: SeedVersion, after: SeedVersion, dataset: Dataset) -> None:
    if before.seed_id != after.seed_id or before == after:
        raise Invalid({"after": "Choose two different versions of one seed."})
    for version in (before, after):
        require_dates(Run(version=version, dataset=dataset))


@transaction.atomic
def start_comparison(
    *,
    actor: Actor,
    before: SeedVersion,
    after: SeedVersion,
    dataset: Dataset,
    as_of: date,
    max_calls: int | None = None,
) -> tuple[Comparison, Job]:
    """Queue both runs as one job. `max_calls` is for the two together."""
    check_comparison(before, after, dataset)
    first, second = (
        Run.objects.create(version=version, dataset=dataset, as_of=as_of, max_calls=max_calls)
        for version in (before, after)
    )
    comparison = Comparison.objects.create(before=first, after=second)
    first.job = second.job = queued = enqueue(
        compare_job,
        ComparisonRequest(comparison=comparison.pk),
        actor=actor,
        member=dataset.member,
        lane=lane_of(second),
        extra={"comparison_id": comparison.pk},
    )
    Run.objects.bulk_update([first, second], ["job"])
    return comparison, queued


@job("formulas.compare", called="Compare two versions")
def compare_job(job_context: JobContext, request: ComparisonRequest) -> dict[str, Any]:
    comparison = Comparison.objects.filter(pk=request.comparison).first()
    if comparison is None:
        raise NotFound("The comparison has been deleted.")
    first, second = comparison.before, comparison.after
    execute(
        first, writing=job_context.writing, progress=lambda n, of: job_context.progress(n, 2 * of)
    )
    if first.max_calls is not None:
        with job_context.writing():
            second.max_calls = max(0, first.max_calls - first.model_calls)
            second.save(update_fields=["max_calls"])
    execute(
        second,
        writing=job_context.writing,
        progress=lambda n, of: job_context.progress(of + n, 2 * of),
    )
    require_answers(first, second)
    if first.readers == second.readers:
        _share_findings(second, first, job_context.writing)
    calls = first.model_calls + second.model_calls
    return {"id": comparison.pk, "model_calls": calls, **count_changes(comparison)}


def _share_findings(finder: Run, other: Run, writing: Writing) -> None:
    """A document that only the later search came upon must not look like a change of policy."""
    found = Reading.objects.filter(
        verdict__run=finder, source=Reading.Source.MODEL, fields__isnull=False
    ).exclude(document__in=Reading.objects.filter(verdict__run=other).values("document"))
    for subject in set(found.values_list("verdict__subject", flat=True)):
        verdicts = other.verdicts.filter(subject=subject)
        with dataset_transaction(other.dataset, writing):
            for verdict in verdicts.only("run"):
                rows = found.filter(verdict__subject=subject)
                Reading.objects.bulk_create(
                    Reading(verdict=verdict, **row)
                    for row in rows.values("document_id", "source", "fields", "spans")
                )
            mark_outdated(verdicts)
            recompute_outdated(verdicts)


def compared(comparison: Comparison) -> QuerySet[Any]:
    """The later version's verdicts, each with the earlier one's and the kind of `change`.

    It is a query, so a label that settles a verdict shows at once. An undecided verdict on either
    side is `unknown`, never `same`.
    """
    earlier = Verdict.objects.filter(run=comparison.before_id, subject=OuterRef("subject"))
    columns = ("id", "status", "label", "output")
    decided = Q(status=Verdict.Status.DECIDED, before_status=Verdict.Status.DECIDED)
    change = Case(
        When(decided & Q(label=F("before_label")), Value(SAME)),
        When(decided, Value(CHANGED)),
        default=Value(UNKNOWN),
    )
    before = {f"before_{name}": Subquery(earlier.values(name)) for name in columns}
    return comparison.after.verdicts.defer("trace").annotate(**before).annotate(change=change)


def count_changes(comparison: Comparison) -> dict[str, int]:
    counts = Counter(compared(comparison).values_list("change", flat=True))
    return {change: counts[change] for change in CHANGES}
