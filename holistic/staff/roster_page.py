"""Importing a roster in admin, with a preview of what it would do."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from holistic.accounts.actors import Actor
from holistic.accounts.jobs import import_roster, queue_roster
from holistic.accounts.models import Member
from holistic.accounts.roster import MAX_FILE_BYTES, check_roster
from holistic.accounts.roster_rows import NAME_PARTS, NO_COLUMN, RosterUpload
from holistic.errors import Problem
from holistic.jobs.models import Job
from holistic.staff.column_choices import ColumnChoice, chosen_file, column_choices
from holistic.staff.views import staff_page, staff_path, submitted
from holistic.tables.preview import preview_of
from holistic.web.body_limits import file_too_large

MAY_IMPORT = ["accounts.add_member", "accounts.change_member"]
LABELS = {
    "user_id": "Their id",
    "name": "Name",
    "timezone": "Time zone",
    "country": "Country",
    "coaches": "Coaches",
    "tags": "Tags",
    "is_active": "Active",
}


def _sent(request: HttpRequest) -> RosterUpload:
    chosen_file(request)
    if any((file.size or 0) > MAX_FILE_BYTES for file in request.FILES.getlist("file")):
        raise file_too_large(MAX_FILE_BYTES)
    return submitted(request, RosterUpload)


def _page(request: HttpRequest) -> HttpResponse:
    actor = Actor.staff(request)
    if request.method == "POST":
        job = queue_roster(
            actor=actor, upload=_sent(request), file=request.FILES.getlist("file")[-1]
        )
        return JsonResponse({"job": job.pk, "message": f"Imported {job.upload_name}."})
    own = Job.objects.filter(kind=import_roster.name, requested_by__ref=actor.ref)
    context = {"opts": Member._meta, "recent": own.order_by("-created_at")[:3]}
    return staff_page(request, "staff/roster.html", "Import members", context)


def _preview(request: HttpRequest) -> HttpResponse:
    upload, (file, name) = _sent(request), chosen_file(request)
    preview = preview_of(file, upload.wanted, name=name)
    columns = upload.columns(preview.names)
    others = dict.fromkeys(LABELS, (NO_COLUMN, "None")) | {"user_id": ("", "Choose a column")}
    if any(key in preview.names for keys in NAME_PARTS for key in keys):
        others["name"] = ("", "First and last name")
    choices = [
        ColumnChoice(f"{field}_column", label, columns[field], others[field])
        for field, label in LABELS.items()
    ]
    response = column_choices(request, preview, choices, first=list(columns.values()))
    try:
        roster = check_roster(actor=Actor.staff(request), file=file, name=name, upload=upload)
        outcome = roster.summary()
        outcome["left_out"] = [
            each.replace(" was left", " will be left", 1) for each in outcome["left_out"]
        ]
    except Problem as problem:
        fault = problem.detail.partition(": ")[2] if "errors" in problem.extra else problem.detail
        outcome = {"fault": fault.replace(" (user_id_column)", "")}
    response.write(
        render_to_string("staff/roster_outcome.html", {"outcome": outcome, "will": True})
    )
    return response


urlpatterns = [
    staff_path(
        "import/",
        _page,
        name="member_import",
        get=MAY_IMPORT,
        post=MAY_IMPORT,
        max_file_bytes=MAX_FILE_BYTES,
    ),
    staff_path(
        "import/preview/",
        _preview,
        name="member_import_preview",
        post=MAY_IMPORT,
        max_file_bytes=MAX_FILE_BYTES,
    ),
]
