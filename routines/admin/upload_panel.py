"""Uploading a member's sleep, calendar and older plans from their page."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

from django.http import HttpRequest, JsonResponse
from django.shortcuts import get_object_or_404

from holistic.accounts.actors import Actor
from holistic.accounts.models import Member
from holistic.errors import Invalid
from holistic.jobs.models import Job
from holistic.jobs.registry import JobKind
from holistic.jobs.uploads import MAX_UPLOAD_BYTES
from holistic.staff.panels import MEMBER, MEMBER_URLS
from holistic.staff.views import staff_path, submitted
from holistic.web.body_limits import file_too_large
from routines.calendars.ics_scanner import MAX_BYTES as MAX_CALENDAR_BYTES
from routines.calendars.jobs import import_calendar
from routines.common.uploads import queue_upload
from routines.plan_import.importing import MAX_BYTES as MAX_PLAN_BYTES
from routines.plan_import.jobs import import_plan
from routines.sleep.jobs import import_sleep

RECENT = 5


@dataclass(frozen=True)
class Importer:
    kind: JobKind[Any]
    max_file_bytes: int
    permissions: list[str]
    outcome: str
    """Filled in from the job's result."""


IMPORTERS = {
    "sleep": Importer(
        import_sleep, MAX_UPLOAD_BYTES, ["routines.add_sleep"], "Nights: {nights}. Naps: {naps}."
    ),
    "calendar": Importer(
        import_calendar,
        MAX_CALENDAR_BYTES,
        ["routines.add_calendarevent", "routines.delete_calendarevent"],
        "Events: {events}.",
    ),
    "plan": Importer(
        import_plan,
        MAX_PLAN_BYTES,
        ["routines.add_plan", "routines.change_plan"],
        "The plan for {date}.",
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
    recent = [(job, (made := job.result) and outcomes[job.kind].format_map(made)) for job in jobs]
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
