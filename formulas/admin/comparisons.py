from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from formulas.admin.access import readable
from formulas.admin.pages import PageAdmin, bound, form_page, page_url, require, row_page
from formulas.admin.run_forms import ComparisonForm
from formulas.admin.seed_display import side_by_side
from formulas.models import Comparison
from formulas.runs.comparisons import SAME, compared, count_changes, start_comparison
from holistic.accounts.actors import Actor

MOST_SHOWN = 200


@admin.register(Comparison)
class ComparisonAdmin(PageAdmin):
    list_display = ["__str__", "state", "created_at"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Comparison]:
        related = ("before__version__seed", "after__version", "after__dataset", "after__job")
        return readable(request, Comparison.objects.select_related(*related)).order_by("-pk")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perms(["formulas.add_comparison", "formulas.add_run"])

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perms(["formulas.view_comparison", "formulas.view_verdict"])

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        require(request, "add_comparison", "add_run")

        def start(data: dict[str, Any]) -> str:
            return page_url(start_comparison(actor=Actor.staff(request), **data)[0])

        form = ComparisonForm(**bound(request), initial=request.GET.dict())
        page: dict[str, Any] = {"submit": "Compare", "costed": [form["before"], form["after"]]}
        title = "Compare two versions on a dataset"
        return form_page(request, form, start, title=title, template="start", **page)

    def page(self, request: HttpRequest, row: Comparison) -> HttpResponse:
        before, after = row.before.version, row.after.version
        context: dict[str, Any] = {"comparison": row, "before": before, "after": after}
        if row.is_finished:
            differing = compared(row).exclude(change=SAME).order_by("change", "subject")
            context |= {"counts": count_changes(row), "rows": differing[:MOST_SHOWN]}
        pairs = side_by_side(before, after)
        return row_page(request, row, "comparison", pairs=pairs, most=MOST_SHOWN, **context)

    @admin.display(description="Status")
    def state(self, comparison: Comparison) -> str:
        return comparison.after.status.capitalize()
