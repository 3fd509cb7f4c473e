from typing import Any

from django.contrib import admin
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern

from formulas.admin.access import readable
from formulas.admin.arithmetic import figures
from formulas.admin.pages import (
    PageAdmin,
    bound,
    deleted_whole,
    form_page,
    list_url,
    page_url,
    require,
    row_page,
)
from formulas.admin.run_forms import BudgetForm, RunForm, cost, estimate
from formulas.models import Reading, Run, Verdict
from formulas.runs.csv_export import csv_download
from formulas.runs.delete_runs import delete_run
from formulas.runs.evidence import verdicts_with_evidence
from formulas.runs.run_job import resume_run, start_run
from holistic.accounts.actors import Actor
from holistic.jobs.models import Job
from holistic.jobs.queue import cancel
from holistic.staff.pages import DeletesEach
from holistic.staff.views import staff_path

MOST_SUBJECTS = 50
MOST_LABELS = 12


def _run(request: HttpRequest, pk: int) -> Run:
    return get_object_or_404(readable(request, Run.objects.all()), pk=pk)


def _resume(request: HttpRequest, pk: int) -> HttpResponse:
    run = _run(request, pk)

    def resume(data: dict[str, Any]) -> str:
        resume_run(actor=Actor.staff(request), run=run, max_calls=data["max_calls"])
        return page_url(run)

    # A limit that has been reached is not offered again, since the run could read nothing.
    is_spent = run.model_calls >= (run.max_calls or 0)
    form = BudgetForm(**bound(request), initial={"max_calls": None if is_spent else run.max_calls})
    lead = (
        f"Model calls so far: {run.model_calls}. The limit counts them too. "
        "Nothing that was read is read again."
    )
    return form_page(request, form, resume, title=f"Resume {run}", lead=lead, submit="Resume")


def _cancel(request: HttpRequest, pk: int) -> HttpResponse:
    run = _run(request, pk)
    if run.job and not run.job.ended:
        cancel(run.job)
    return redirect(page_url(run))


def _export(request: HttpRequest, pk: int) -> HttpResponseBase:
    run = _run(request, pk)
    return csv_download(run, verdicts_with_evidence(run))


@admin.register(Run)
class RunAdmin(DeletesEach, PageAdmin):
    list_display = ["__str__", "state", "model_calls", "created_at"]
    search_fields = ["version__seed__name", "dataset__name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Run]:
        runs = Run.objects.select_related("version__seed", "dataset", "job")
        return readable(request, runs).order_by("-pk")

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        return lookup == "version__seed" or super().lookup_allowed(lookup, value, request)

    def get_urls(self) -> list[URLPattern]:
        start, read = ["formulas.add_run"], ["formulas.view_verdict"]
        return [
            staff_path("estimate/", estimate, name="formulas_run_estimate", post=start),
            staff_path("cost/<uuid:pk>/", cost, name="formulas_run_cost", get=start, of=Job),
            staff_path("<int:pk>/export/", _export, name="formulas_run_export", get=read),
            staff_path("<int:pk>/cancel/", _cancel, name="formulas_run_cancel", post=start),
            staff_path(
                "<int:pk>/resume/", _resume, name="formulas_run_resume", get=start, post=start
            ),
            *super().get_urls(),
        ]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("formulas.add_run")

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        return deleted_whole(f"{run}, with its verdicts" for run in objs)

    def delete_model(self, request: HttpRequest, obj: Run) -> None:
        delete_run(obj)

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        require(request, "add_run")

        def start(data: dict[str, Any]) -> str:
            job = start_run(actor=Actor.staff(request), **data)
            return page_url(Run.objects.get(job=job))

        form = RunForm(**bound(request), initial=request.GET.dict())
        page: dict[str, Any] = {"submit": "Start the run", "costed": [form["version"]]}
        return form_page(request, form, start, title="Start a run", template="start", **page)

    def page(self, request: HttpRequest, row: Run) -> HttpResponse:
        counts = row.verdicts.values_list("label").annotate(n=Count("pk")).order_by("-n", "label")
        shown = row.verdicts.defer("trace").order_by("subject")[:MOST_SUBJECTS]
        queue = Reading.objects.to_label().filter(verdict__run=row).order_by("pk")
        return row_page(
            request,
            row,
            "run",
            run=row,
            total=row.verdicts.count(),
            labels=[
                (label, count, list_url(Verdict, run=row.pk, label=label))
                for label, count in counts[:MOST_LABELS]
            ],
            verdicts=[(each, figures(row.version.formula, each.output)) for each in shown],
            waiting=queue.count(),
            first_waiting=queue.first(),
        )

    @admin.display(description="Status")
    def state(self, run: Run) -> str:
        going = f": {run.job.done} of {run.job.total}" if run.job and not run.job.ended else ""
        return run.status.capitalize() + going
