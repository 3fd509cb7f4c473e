"""Registers the app's jobs, which live with their topics, and declares its repeating work."""

from datetime import datetime

from formulas.datasets import import_job  # noqa: F401
from formulas.datasets.member_subjects import drop_files_of_the_erased
from formulas.datasets.saving import drop_abandoned
from formulas.models import Verdict
from formulas.runs import comparisons, cost_estimate, keyword_suggestions, run_job  # noqa: F401
from formulas.runs.recompute_verdicts import recompute_outdated
from formulas.seeds import compile_job  # noqa: F401
from holistic.jobs.periodic import periodic


@periodic("formulas.drop_abandoned_imports", minutes=60)
def drop_abandoned_imports(now: datetime) -> None:
    drop_abandoned(now)


@periodic("formulas.finish_changes", minutes=1)
def finish_changes(now: datetime) -> None:
    """Finish the work that a label, a deletion or an erasure had to leave for later."""
    drop_files_of_the_erased()
    recompute_outdated(Verdict.objects.filter(change_pending__isnull=False))
