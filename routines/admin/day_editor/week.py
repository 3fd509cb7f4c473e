"""The week view: its page, what its script polls for, and planning and moving from it."""

from datetime import date, timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.utils import timezone
from pydantic import BaseModel

from holistic.accounts.actors import Actor
from holistic.accounts.members import lock_member
from holistic.accounts.models import Member
from holistic.database.restarts import restartable
from holistic.errors import Conflict, Forbidden, NotFound, as_invalid
from holistic.jobs.models import Job
from holistic.staff.views import posted, staff_page
from routines.admin.day_editor.days import read_days
from routines.admin.day_editor.pages import dates_around, planning_job
from routines.common.field_types import PlanDate
from routines.common.weekdays import week_of
from routines.models import PlanItem
from routines.planning.jobs import request_plan
from routines.planning.move_task import move_task
from routines.planning.requests import PlanOrder
from routines.plans.editing.requests import TaskChange
from routines.profiles.current_day import current_day
from routines.timing.parse_times import ClockTime

WEEK = timedelta(days=7)


class AskedMove(BaseModel):
    id: UUID
    date: PlanDate
    start_time: ClockTime | None = None


def page(request: HttpRequest, member_id: int, day: date) -> HttpResponse:
    member = get_object_or_404(Member, pk=member_id)
    context = _context(member, day) | {"job": planning_job(member, week_of(day))}
    return staff_page(request, "routines/day/week.html", f"Week for {member}", context)


def state(request: HttpRequest, member_id: int, day: date) -> JsonResponse:
    """An open week polls this with its `version`, and is drawn again only if a plan has changed."""
    member = get_object_or_404(Member, pk=member_id)
    revisions = dict(member.plans.filter(date__in=week_of(day)).values_list("date", "revision"))
    if request.GET.get("version") == _version([revisions.get(each, 0) for each in week_of(day)]):
        return JsonResponse({})
    html = render_to_string("routines/day/week_days.html", _context(member, day), request)
    return JsonResponse({"html": html})


@transaction.atomic
def plan(request: HttpRequest, member_id: int, day: date) -> JsonResponse:
    """Plan the days that are still to come and have no plan. A second click gets the same job."""
    member, now = get_object_or_404(Member, pk=member_id), timezone.now()
    lock_member(member)
    job: Job | None = planning_job(member, week_of(day))
    if job is None:
        planned = set(member.plans.filter(date__in=week_of(day)).values_list("date", flat=True))
        wanted = _to_plan(day, planned, current_day(member, now))
        if not wanted:
            raise Conflict("Every day of this week that is still to come has a plan.")
        with as_invalid():
            order = PlanOrder(date=wanted[0], days=(wanted[-1] - wanted[0]).days + 1)
        job = request_plan(actor=Actor.staff(request), member=member, order=order, now=now)
    return JsonResponse({"job": job.id}, status=202)


@restartable
def move(request: HttpRequest, member_id: int, day: date) -> JsonResponse:
    """The reply has what a later undo needs: the revision of the day that took the task."""
    asked = posted(request, AskedMove)
    tasks = PlanItem.objects.select_related("plan__member").filter(plan__member=member_id)
    if (task := tasks.filter(pk=asked.id).first()) is None:
        raise NotFound("This task is no longer in the plan.")
    is_planned = task.plan.member.plans.filter(date=asked.date).exists()
    if not is_planned and not request.user.has_perm("routines.add_plan"):
        raise Forbidden("That day has no plan, and you may not make one.")
    moved = move_task(
        actor=Actor.staff(request),
        task=task,
        day=asked.date,
        change=TaskChange(start_time=asked.start_time),
        now=timezone.now(),
    )
    summary = moved.plan.revisions.values_list("summary", flat=True).get(number=moved.plan.revision)
    return JsonResponse({"id": moved.id, "revision": moved.plan.revision, "summary": summary})


def _context(member: Member, day: date) -> dict[str, Any]:
    days, around = read_days(member, week_of(day)[0], 7), dates_around(member, day, WEEK)
    planned = {each.date for each in days if each.plan}
    return around | {
        "days": days,
        "to_plan": _to_plan(day, planned, around["today"]),
        "version": _version([each.revision for each in days]),
    }


def _to_plan(day: date, planned: set[date], today: date) -> list[date]:
    return [each for each in week_of(day) if each >= today and each not in planned]


def _version(revisions: list[int]) -> str:
    return "-".join(map(str, revisions))
