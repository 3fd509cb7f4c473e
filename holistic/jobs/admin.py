from uuid import UUID

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, JsonResponse
from django.shortcuts import get_object_or_404
from django.urls import URLPattern
from django_q.models import Failure, OrmQ, Schedule, Success
from unfold.decorators import display

from holistic.jobs.models import Job, Status
from holistic.jobs.queue import cancel, retry
from holistic.staff.pages import ReadOnlyAdmin, json_block
from holistic.staff.views import staff_path

# A django-q schedule can run any dotted path, and its other pages show only wake-up messages.
admin.site.unregister([Failure, OrmQ, Schedule, Success])


def _status(request: HttpRequest, pk: UUID) -> JsonResponse:
    """What `followJob` polls. The result stays out: it is for pages with their own permissions."""
    job = get_object_or_404(Job.objects.defer("input", "result"), pk=pk)
    progress = {"done": job.done, "total": job.total}
    return JsonResponse({"status": job.status, "progress": progress, "error": job.error})


@admin.register(Job)
class JobAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "state", "member", "progress", "cause", "created_at"]
    list_filter = ["status", "queue"]
    list_select_related = ["member"]
    search_fields = ["kind", "member__user_id", "member__name"]
    ordering = ["-created_at"]
    show_full_result_count = False
    actions = ["retry_jobs", "cancel_jobs"]
    fields = [
        ("kind", "state"),
        ("member", "actor"),
        ("progress", "attempts"),
        ("created_at", "started_at", "finished_at"),
        "cause",
        "given",
        "outcome",
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Job]:
        return Job.objects.defer("input", "result")

    def get_urls(self) -> list[URLPattern]:
        status = staff_path("<uuid:pk>/status/", _status, name="job_status", get=["jobs.view_job"])
        return [status, *super().get_urls()]

    def has_control_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("jobs.change_job")

    @display(
        description="Status",
        label={"Succeeded": "success", "Failed": "danger", "Running": "info", "Queued": "warning"},
    )
    def state(self, job: Job) -> str:
        return job.get_status_display()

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
    def retry_jobs(self, request: HttpRequest, queryset: QuerySet[Job]) -> None:
        jobs = [retry(job) for job in queryset.filter(status__in=[Status.FAILED, Status.CANCELLED])]
        messages.success(request, f"Queued again: {len(jobs)}.")

    @admin.action(description="Cancel the selected jobs", permissions=["control"])
    def cancel_jobs(self, request: HttpRequest, queryset: QuerySet[Job]) -> None:
        jobs = [cancel(job) for job in queryset.filter(finished_at=None)]
        messages.success(request, f"Cancelled: {len(jobs)}.")
