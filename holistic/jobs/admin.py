from datetime import datetime
from functools import reduce
from operator import or_
from typing import Any
from uuid import UUID

from django.contrib import admin, messages
from django.db.models import Q, QuerySet
from django.http import HttpRequest, JsonResponse
from django.shortcuts import get_object_or_404
from django.urls import URLPattern
from django_q.models import Failure, OrmQ, Schedule, Success
from unfold.decorators import display

from holistic.accounts.actors import Actor
from holistic.jobs.models import Job, JobQuerySet, Status
from holistic.jobs.queue import cancel, dismiss, retry
from holistic.staff.access_log import note_shown
from holistic.staff.pages import ReadOnlyAdmin, json_block
from holistic.staff.paging import paged
from holistic.staff.panels import OPERATIONS
from holistic.staff.reach import RULES, reachable
from holistic.staff.views import staff_path

# A django-q schedule can run any dotted path, and its other pages show only wake-up messages.
admin.site.unregister([Failure, OrmQ, Schedule, Success])


OPEN_TO: dict[str, str] = {}
"""By app, the permission that shows all its jobs that are about no one member."""


def _about_no_others(request: HttpRequest) -> Q:
    """A job with no member may be about many, as a roster is."""
    apps = [app for app, permission in OPEN_TO.items() if request.user.has_perm(permission)]
    own = Q(member__isnull=False) | Q(requested_by__ref=Actor.staff(request).ref)
    return reduce(or_, (Q(kind__startswith=f"{app}.") for app in apps), own)


RULES[Job] = _about_no_others


def _jobs(request: HttpRequest, *, to_control: bool = False) -> JobQuerySet:
    """A job holds its app's data and writes it, so it takes a permission in that app too."""
    jobs = Job.objects.defer("input", "reference")
    if getattr(request.user, "is_superuser", False):
        return jobs
    held = (name.split(".") for name in request.user.get_all_permissions())
    apps = {app for app, action in held if not (to_control and action.startswith("view_"))}
    return jobs.filter(reduce(or_, (Q(kind__startswith=f"{app}.") for app in apps), Q(pk=None)))


@OPERATIONS.add("staff/failed_jobs.html", permission="jobs.view_job", order=20)
def failed_jobs(request: HttpRequest, now: datetime) -> dict[str, Any]:
    waiting = _jobs(request).retryable().filter(status=Status.FAILED, dismissed_at=None)
    failed = reachable(request, waiting).select_related("member")
    page = paged(request, failed.order_by("-created_at"), name="failed", size=10)
    note_shown(request, page.rows)  # A cause may quote their file.
    mine = _jobs(request, to_control=True).filter(pk__in=[job.pk for job in page.rows])
    may_retry = request.user.has_perm("jobs.change_job")
    return {"page": page, "controlled": set(mine.values_list("pk", flat=True) if may_retry else ())}


def _retry(request: HttpRequest, pk: UUID) -> JsonResponse:
    job = retry(get_object_or_404(_jobs(request, to_control=True), pk=pk))
    return JsonResponse({"job": job.pk, "message": f"It worked this time: {job.title}."})


def _dismiss(request: HttpRequest, pk: UUID) -> JsonResponse:
    job = get_object_or_404(_jobs(request, to_control=True), pk=pk)
    dismiss(Job.objects.filter(pk=job.pk))
    return JsonResponse({"message": "Dismissed. It is still under All jobs."})


def _status(request: HttpRequest, pk: UUID) -> JsonResponse:
    """What `followJob` polls. The result stays out: it is for pages with their own permissions."""
    job = get_object_or_404(_jobs(request), pk=pk)
    progress = {"done": job.done, "total": job.total}
    return JsonResponse({"status": job.status, "progress": progress, "error": job.error})


@admin.register(Job)
class JobAdmin(ReadOnlyAdmin):
    list_display = ["name", "state", "member", "progress", "cause", "created_at"]
    list_filter = ["status", "queue"]
    list_select_related = ["member"]
    search_fields = ["kind", "upload_name", "member__user_id", "member__name"]
    ordering = ["-created_at"]
    show_full_result_count = False
    actions = ["retry_jobs", "dismiss_jobs", "cancel_jobs"]
    fields = [
        ("name", "kind", "state"),
        ("member", "actor"),
        ("progress", "attempts"),
        ("created_at", "started_at", "finished_at"),
        "cause",
        "given",
        "outcome",
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Job]:
        return _jobs(request, to_control=request.method == "POST")

    def get_urls(self) -> list[URLPattern]:
        status = staff_path("<uuid:pk>/status/", _status, name="job_status", get=["jobs.view_job"])
        again = staff_path("<uuid:pk>/retry/", _retry, name="job_retry", post=["jobs.change_job"])
        away = staff_path(
            "<uuid:pk>/dismiss/", _dismiss, name="job_dismiss", post=["jobs.change_job"]
        )
        return [status, again, away, *super().get_urls()]

    def has_control_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("jobs.change_job")

    @display(
        description="Status",
        label={"Succeeded": "success", "Failed": "danger", "Running": "info", "Queued": "warning"},
    )
    def state(self, job: Job) -> str:
        if job.is_refused:
            return "File refused"
        return "Dismissed" if job.dismissed_at else job.get_status_display()

    @admin.display(description="Job", ordering="kind")
    def name(self, job: Job) -> str:
        return job.title

    def progress(self, job: Job) -> str:
        return f"{job.done} of {job.total}"

    def cause(self, job: Job) -> str:
        return job.error["detail"] if job.error else "-"

    @admin.display(description="Input")
    def given(self, job: Job) -> str:
        return json_block(job.input)

    @admin.display(description="Result")
    def outcome(self, job: Job) -> str:
        return json_block(job.error or job.result)

    @admin.action(description="Retry the selected jobs", permissions=["control"])
    def retry_jobs(self, request: HttpRequest, queryset: JobQuerySet) -> None:
        jobs = [retry(job) for job in queryset.retryable()]
        messages.success(request, f"Queued again: {len(jobs)}.")

    @admin.action(description="Dismiss the selected failed jobs", permissions=["control"])
    def dismiss_jobs(self, request: HttpRequest, queryset: JobQuerySet) -> None:
        messages.success(request, f"Dismissed: {dismiss(queryset)}.")

    @admin.action(description="Cancel the selected jobs", permissions=["control"])
    def cancel_jobs(self, request: HttpRequest, queryset: QuerySet[Job]) -> None:
        jobs = [cancel(job) for job in queryset.filter(finished_at=None)]
        messages.success(request, f"Cancelled: {len(jobs)}.")
