"""The day editor and the print page, and what the editor's script polls for."""

from datetime import date, timedelta
from typing import Any

from django.db.models import Q
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from pydantic import BaseModel, Field

from holistic.accounts.models import Member
from holistic.errors import as_invalid
from holistic.jobs.models import Job
from holistic.staff.views import staff_page
from holistic.text.sanitize import printable
from routines.admin.day_editor.days import read_day
from routines.admin.day_editor.page_data import page_of
from routines.common.choices import CheckInStatus, Priority, TaskType, Zone, choices
from routines.common.limits import MAX_TEXT, MAX_TITLE
from routines.constraints import NOTICE
from routines.constraints.queries import limits_for
from routines.models import Activity, Plan
from routines.plans.editing.undo_and_restore import history_of
from routines.plans.saving import plan_id
from routines.profiles.current_day import current_day

HISTORY_PAGE = 20
MOST_ACTIVITIES = 30
FORM_CONTEXT = {
    "types": choices(TaskType),
    "priorities": choices(Priority),
    "statuses": choices(CheckInStatus),
    "zones": choices(Zone),
    "max_title": MAX_TITLE,
    "max_text": MAX_TEXT,
}


class PageQuery(BaseModel):
    revision: int | None = Field(None, ge=0, lt=2**31)
    q: str = Field("", max_length=MAX_TITLE)


def editor(request: HttpRequest, member_id: int, day: date) -> HttpResponse:
    member = get_object_or_404(Member, pk=member_id)
    shown = read_day(member, day)
    state, regions = page_of(request, shown, shown.revision)
    context = {
        "day": shown,
        "regions": regions,
        "state": state,
        "job": planning_job(member, [day]),
        **dates_around(member, day, timedelta(days=1)),
        **FORM_CONTEXT,
    }
    return staff_page(request, "routines/day/editor.html", f"Day plan for {member}", context)


def printout(request: HttpRequest, member_id: int, day: date) -> HttpResponse:
    shown = read_day(get_object_or_404(Member, pk=member_id), day)
    context = {"day": shown, "chart": shown.chart, "tz": shown.tz}
    return render(request, "routines/day/print.html", context | {"notice": NOTICE})


def state(request: HttpRequest, member_id: int, day: date) -> JsonResponse:
    """Open editors poll this with their revision, so an unchanged plan costs one query."""
    seen = _query(request).revision
    plans = Plan.objects.filter(member_id=member_id, date=day)
    if seen == (plans.values_list("revision", flat=True).first() or 0):
        return JsonResponse({"revision": seen})
    return state_response(request, get_object_or_404(Member, pk=member_id), day, seen or 0)


def state_response(request: HttpRequest, member: Member, day: date, since: int) -> JsonResponse:
    state, regions = page_of(request, read_day(member, day), since)
    return JsonResponse(state | {"html": regions})


def history(request: HttpRequest, member_id: int, day: date) -> HttpResponse:
    """A page of revisions, from `revision` backwards."""
    plan = Plan.objects.filter(member_id=member_id, date=day).first()
    newest = _query(request).revision
    steps = history_of(plan, newest or plan.revision, HISTORY_PAGE) if plan else []
    return render(request, "routines/day/history.html", {"plan": plan, "steps": steps})


def catalogue(request: HttpRequest, member_id: int, day: date) -> HttpResponse:
    activities = Activity.objects.filter(is_active=True)
    for word in printable(_query(request).q).split():
        activities = activities.filter(
            Q(title__icontains=word) | Q(task_type__icontains=word) | Q(role__icontains=word)
        )
    limits = limits_for(get_object_or_404(Member, pk=member_id))
    context = {
        "activities": [(each, limits.breaches(each)) for each in activities[:MOST_ACTIVITIES]]
    }
    return render(request, "routines/day/catalogue.html", context)


def planning_job(member: Member, days: list[date]) -> Job | None:
    """The unfinished job that is planning from one of these days, if there is one."""
    ids = [str(plan_id(member, day)) for day in days]
    jobs = Job.objects.unfinished().filter(member=member, extra__analysis_id__in=ids)
    return jobs.only("id").first()


def dates_around(member: Member, day: date, step: timedelta) -> dict[str, Any]:
    today = current_day(member, timezone.now())
    return {"member": member, "date": day, "today": today, "back": day - step, "on": day + step}


def _query(request: HttpRequest) -> PageQuery:
    with as_invalid():
        return PageQuery.model_validate(request.GET.dict())
