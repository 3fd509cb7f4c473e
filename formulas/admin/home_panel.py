"""Verdicts on the home page."""

from datetime import datetime
from typing import Any

from django.db.models import Exists, OuterRef, Q
from django.http import HttpRequest

from formulas.datasets.member_subjects import with_member_names
from formulas.models import Run, Verdict
from holistic.accounts.actors import Actor
from holistic.staff.access_log import note_shown
from holistic.staff.paging import paged
from holistic.staff.panels import HOME
from holistic.staff.reach import in_caseload

SHOWN = 5


@HOME.add("formulas/home_panel.html", permission="formulas.view_verdict", order=30)
def verdicts(request: HttpRequest, now: datetime) -> dict[str, Any]:
    """Use only the latest runs. Runs over one member's notes are shown on that member's page."""
    # A trial of a draft does not replace what the published version found.
    runs = Run.objects.filter(
        Q(version__published_at__isnull=False) | Q(version__seed__published_number=None)
    )
    later = runs.filter(
        version__seed=OuterRef("version__seed"),
        dataset=OuterRef("dataset"),
        pk__gt=OuterRef("pk"),
        finished_at__isnull=False,
    )
    standing = (
        Verdict.objects.filter(run__in=runs.filter(~Exists(later), dataset__member=None))
        .select_related("run__version__seed", "run__dataset")
        .defer("trace", "context")
        .order_by("-run", "subject")
    )
    standing = in_caseload(request, standing)
    if request.user.has_perm("accounts.view_member"):
        standing = with_member_names(standing, Actor.staff(request))
    undecided = standing.filter(status=Verdict.Status.UNDECIDED)
    page = paged(request, undecided, name="undecided", size=SHOWN)
    decided = list(standing.filter(status=Verdict.Status.DECIDED)[:SHOWN])
    note_shown(request, page.rows + decided)
    return {"page": page, "decided": decided}
