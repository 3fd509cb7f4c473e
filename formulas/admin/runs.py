from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path, reverse
from django.utils import timezone
from django.utils.html import format_html_join
from unfold import widgets

from formulas.admin.pages import (
    deleted_whole,
    form_page,
    link,
    list_url,
    page_url,
    posted,
    require,
)
from formulas.jobs import resume_run, start_run
from formulas.models import Dataset, EarlyStop, Reading, Run, Seed, Verdict
from formulas.runs.evidence import verdicts_with_evidence
from formulas.runs.export import csv_download
from holistic.accounts.actors import Actor
from holistic.jobs.queue import cancel
from holistic.staff.pages import ReadOnlyAdmin


class BudgetForm(forms.Form):
    max_calls = forms.IntegerField(
        required=False,
        min_value=0,
        max_value=2**31 - 1,
        widget=widgets.UnfoldAdminIntegerFieldWidget,
        help_text="The most model calls that the whole run may make. Empty for no limit.",
    )


class RunForm(BudgetForm):
    seed = forms.ModelChoiceField(
        Seed.objects.order_by("-pk"), widget=widgets.UnfoldAdminSelectWidget
    )
    dataset = forms.ModelChoiceField(
        Dataset.objects.ready().filter(member=None).order_by("-pk"),
        widget=widgets.UnfoldAdminSelectWidget,
    )
    as_of = forms.DateField(
        initial=timezone.localdate,
        widget=widgets.UnfoldAdminTextInputWidget({"type": "date"}),
        help_text="The day on which documents' ages are taken.",
    )
    early_stop = forms.ChoiceField(
        label="Stop reading", choices=EarlyStop, widget=widgets.UnfoldAdminSelectWidget
    )
    field_order = ["seed", "dataset", "as_of", "early_stop"]


@admin.register(Run)
class RunAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "state", "model_calls", "results", "created_at"]
    search_fields = ["version__seed__name", "dataset__name"]
    actions = ["cancel_runs"]
    fields = [
        *("results", "state", "notes", ("version", "dataset"), ("as_of", "early_stop")),
        *(("model_calls", "max_calls"), ("created_at", "finished_at")),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Run]:
        return Run.objects.select_related("version__seed", "dataset", "job").order_by("-pk")

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        return lookup == "version__seed" or super().lookup_allowed(lookup, value, request)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view
        return [
            path("<int:pk>/export/", view(self.export_view), name="formulas_run_export"),
            path("<int:pk>/resume/", view(self.resume_view), name="formulas_run_resume"),
            *super().get_urls(),
        ]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("formulas.add_run")

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        return deleted_whole(f"{run}, with its verdicts" for run in objs)

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        require(request, "add_run")

        def start(data: dict[str, Any]) -> str:
            version = data.pop("seed").latest
            job = start_run(actor=Actor.staff(request), version=version, **data)
            return page_url(Run.objects.get(job=job))

        form = RunForm(**posted(request), initial=request.GET.dict())
        return form_page(self, request, form, start, title="Start a run", submit="Start")

    def resume_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        require(request, "add_run")
        run = get_object_or_404(Run, pk=pk)

        def resume(data: dict[str, Any]) -> str:
            resume_run(actor=Actor.staff(request), run=run, max_calls=data["max_calls"])
            return page_url(run)

        form = BudgetForm(**posted(request), initial={"max_calls": run.max_calls})
        lead = f"Model calls so far: {run.model_calls}. Nothing that was read is read again."
        return form_page(self, request, form, resume, title=str(run), lead=lead, submit="Resume")

    def export_view(self, request: HttpRequest, pk: int) -> HttpResponseBase:
        require(request, "view_verdict")
        run = get_object_or_404(Run, pk=pk)
        return csv_download(run, verdicts_with_evidence(run))

    @admin.display(description="Status")
    def state(self, run: Run) -> str:
        going = f": {run.job.done} of {run.job.total}" if run.job and not run.job.ended else ""
        return run.status.capitalize() + going

    def results(self, run: Run) -> str:
        links = [
            link(list_url(Verdict, run=run.pk), "Verdicts"),
            link(list_url(Reading, verdict__run=run.pk), "To label"),
            link(reverse("admin:formulas_run_export", args=[run.pk]), "CSV"),
            link(reverse("admin:formulas_run_resume", args=[run.pk]), "Resume"),
        ]
        return format_html_join(" · ", "{}", [(each,) for each in links])

    @admin.display(description="Warnings")
    def notes(self, run: Run) -> str:
        failure = [run.job.error["detail"]] if run.job and run.job.error else []
        return format_html_join("", "<p>{}</p>", [(n,) for n in failure + run.warnings]) or "None"

    @admin.action(description="Cancel the selected runs", permissions=["add"])
    def cancel_runs(self, request: HttpRequest, queryset: QuerySet[Run]) -> None:
        jobs = [cancel(run.job) for run in queryset if run.job and not run.job.ended]
        messages.success(request, f"Cancelled: {len(jobs)}.")
