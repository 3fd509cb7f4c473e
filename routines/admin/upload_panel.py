"""Uploading a member's sleep, calendar and older plans from their page."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

from django.http import HttpRequest, JsonResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse

from holistic.accounts.actors import Actor
from holistic.accounts.models import Member
from holistic.errors import Invalid
from holistic.jobs.models import Job
from holistic.jobs.registry import JobKind
from holistic.jobs.uploads import MAX_UPLOAD_BYTES
from holistic.staff.column_choices import MAX_PREVIEW_BYTES
from holistic.staff.panels import MEMBER, MEMBER_URLS
from holistic.staff.views import staff_path, submitted
from holistic.web.body_limits import file_too_large
from routines.admin.sleep_columns import first_rows
from routines.calendars.ics_scanner import MAX_BYTES as MAX_CALENDAR_BYTES
from routines.calendars.jobs import import_calendar
from routines.common.uploads import queue_upload
from routines.plan_import.importing import MAX_BYTES as MAX_PLAN_BYTES
from routines.plan_import.jobs import import_plan
from routines.sleep.jobs import import_sleep

RECENT = 5


Links = list[tuple[str, str]]
Outcome = Callable[[Member, dict[str, Any]], tuple[str, Links]]


@dataclass(frozen=True)
class Importer:
    kind: JobKind[Any]
    max_file_bytes: int
    permissions: list[str]
    outcome: Outcome
    """A job's result in words, with links to what it made."""


def _listed(words: str, label: str, model: str) -> Outcome:
    def outcome(member: Member, result: dict[str, Any]) -> tuple[str, Links]:
        address = reverse(f"admin:{model}_changelist", query={"member__id__exact": member.pk})
        return words.format_map(result), [(label, address)]

    return outcome


def _plans(member: Member, result: dict[str, Any]) -> tuple[str, Links]:
    days = [str(plan["date"]) for plan in result.get("days", [result])]
    links = [(day, reverse("admin:routines_day", args=[member.pk, day])) for day in days]
    return "The plans for" if len(days) > 1 else "The plan for", links


IMPORTERS = {
    "sleep": Importer(
        import_sleep,
        MAX_UPLOAD_BYTES,
        ["routines.add_sleep"],
        _listed("Nights: {nights}. Naps: {naps}.", "See the sleep", "routines_sleep"),
    ),
    "calendar": Importer(
        import_calendar,
        MAX_CALENDAR_BYTES,
        ["routines.add_calendarevent", "routines.delete_calendarevent"],
        _listed("Events: {events}.", "See the events", "routines_calendarevent"),
    ),
    "plan": Importer(
        import_plan, MAX_PLAN_BYTES, ["routines.add_plan", "routines.change_plan"], _plans
    ),
}


@MEMBER.add("routines/panels/uploads.html", permission="jobs.view_job", order=60)
def uploads(request: HttpRequest, member: Member, now: datetime) -> dict[str, Any] | None:
    allowed = {
        name: each for name, each in IMPORTERS.items() if request.user.has_perms(each.permissions)
    }
    if not allowed:
        return None
    outcomes = {each.kind.name: each.outcome for each in allowed.values()}
    jobs = Job.objects.filter(member=member, kind__in=outcomes).order_by("-created_at")[:RECENT]
    recent = [
        (job, *(outcomes[job.kind](member, made) if (made := job.result) else ("", [])))
        for job in jobs
    ]
    return {"allowed": list(allowed), "recent": recent}


def _upload(importer: Importer, request: HttpRequest, member_id: int) -> JsonResponse:
    member, file = get_object_or_404(Member, pk=member_id), request.FILES.get("file")
    if file is None or not file.size:
        raise Invalid({"file": "Choose a file that is not empty."})
    if file.size > importer.max_file_bytes:
        raise file_too_large(importer.max_file_bytes)
    fields = submitted(request, importer.kind.input_type)
    job = queue_upload(importer.kind, fields, file, actor=Actor.staff(request), member=member)
    return JsonResponse({"job": job.pk, "message": f"Imported {job.upload_name}."})


MEMBER_URLS.extend(
    staff_path(
        f"<int:member_id>/upload/{name}/",
        partial(_upload, importer),
        name=f"routines_upload_{name}",
        post=importer.permissions,
        max_file_bytes=importer.max_file_bytes,
    )
    for name, importer in IMPORTERS.items()
)
MEMBER_URLS.append(
    staff_path(
        "sleep-columns/",
        first_rows,
        name="routines_sleep_columns",
        post=IMPORTERS["sleep"].permissions,
        max_file_bytes=MAX_PREVIEW_BYTES,
    )
)
