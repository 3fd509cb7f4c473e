from datetime import datetime
from typing import Any
from uuid import UUID

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.template.defaultfilters import pluralize
from django.utils import timezone

from holistic.accounts.models import Member
from holistic.errors import Invalid
from holistic.staff.paging import paged
from holistic.staff.panels import MEMBER
from routines.admin.life.editing_in_place import posts_to
from routines.commitments.adopting import Adoption, adopt_plan, adoptable, is_medication
from routines.commitments.read_words import faults_by_words, fields_from_words
from routines.common.choices import Source

PLANS_SHOWN = 3


@MEMBER.add("routines/life/adopting.html", permission="routines.add_commitment", order=61)
def imported(request: HttpRequest, member: Member, now: datetime) -> dict[str, Any] | None:
    plans = member.plans.filter(source=Source.IMPORT).order_by("-date").only("date", "member")
    page = paged(request, plans.prefetch_related("tasks__block"), name="imported", size=PLANS_SHOWN)
    shown = [
        (plan, [(task, is_medication(task)) for task in adoptable(plan.tasks.all())])
        for plan in page.rows
    ]
    return {"page": page, "shown": shown} if shown else None


@posts_to("plans/<uuid:pk>/adopt/", "adopt", "add_commitment")
def adopt(request: HttpRequest, member: Member, pk: UUID) -> str:
    plan, chosen = get_object_or_404(member.plans, pk=pk), request.POST.getlist("task")
    if not chosen:
        raise Invalid({"task": "Tick at least one task."})
    with faults_by_words():
        days = fields_from_words(None, request.POST.get("days", "")[:300])
        adoption = Adoption.model_validate({"task_ids": chosen, **days})
        adopted = adopt_plan(plan=plan, adoption=adoption, now=timezone.now())
    count = len(adopted.commitments)
    left = "".join(f" Left out “{each.title}”: {each.reason}" for each in adopted.skipped[:3])
    more = f" {rest} more left out." if (rest := len(adopted.skipped[3:])) else ""
    return f"Added {count} commitment{pluralize(count)}.{left}{more}"
