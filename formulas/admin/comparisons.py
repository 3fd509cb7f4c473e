from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from unfold import widgets

from formulas.admin.pages import form_page, page_url, posted, require
from formulas.admin.runs import RunForm
from formulas.comparisons import SAME, compared, count_changes, start_comparison
from formulas.models import Comparison, SeedVersion
from holistic.accounts.actors import Actor
from holistic.staff.pages import ReadOnlyAdmin

MOST_SHOWN = 200


def _version(help_text: str) -> "forms.ModelChoiceField[SeedVersion]":
    versions = SeedVersion.objects.select_related("seed").only("number", "seed__name")
    return forms.ModelChoiceField(
        versions.order_by("-seed", "-number"),
        widget=widgets.UnfoldAdminSelectWidget,
        help_text=help_text,
    )


class ComparisonForm(forms.Form):
    before = _version("The version in use.")
    after = _version("Another version of the same seed.")
    dataset = RunForm.base_fields["dataset"]
    as_of = RunForm.base_fields["as_of"]
    max_calls = RunForm.base_fields["max_calls"]


@admin.register(Comparison)
class ComparisonAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "state", "created_at"]
    fields = ["state", "subjects", ("before", "after")]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Comparison]:
        related = ("before__version__seed", "after__version", "after__dataset", "after__job")
        return Comparison.objects.select_related(*related).order_by("-pk")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perms(["formulas.add_comparison", "formulas.add_run"])

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perms(["formulas.view_comparison", "formulas.view_verdict"])

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        require(request, "add_comparison", "add_run")

        def start(data: dict[str, Any]) -> str:
            return page_url(start_comparison(actor=Actor.staff(request), **data)[0])

        form = ComparisonForm(**posted(request), initial=request.GET.dict())
        return form_page(self, request, form, start, title="Compare two versions", submit="Compare")

    @admin.display(description="Status")
    def state(self, comparison: Comparison) -> str:
        job = comparison.after.job
        failure = f": {job.error['detail']}" if job and job.error else ""
        return comparison.after.status.capitalize() + failure

    def subjects(self, comparison: Comparison) -> str:
        if not comparison.is_finished:
            return "They are compared once both runs have finished."
        differing = compared(comparison).exclude(change=SAME).order_by("change", "subject")
        context = {
            "comparison": comparison,
            "counts": count_changes(comparison),
            "rows": list(differing[:MOST_SHOWN]),
            "most": MOST_SHOWN,
        }
        return render_to_string("formulas/comparison.html", context)
