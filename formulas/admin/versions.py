"""A version's page: its rules, rows to try on it, and how it differs from another."""

from datetime import date
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.urls import URLPattern
from django.utils import timezone
from pydantic import BaseModel, Field

from formulas.admin.access import readable
from formulas.admin.arithmetic import figures, workings
from formulas.admin.compilations import steps_of
from formulas.admin.pages import PageAdmin, PartAdmin, example_link, row_page
from formulas.admin.publishing import review
from formulas.admin.seed_display import rules_of, side_by_side, title_of
from formulas.language import REVIEW_DATE
from formulas.models import Compilation, Run, SeedVersion
from formulas.seeds.examples import failed_examples
from holistic.staff.views import posted, staff_path

MAX_TRIED_ROWS = 100
RECENT_RUNS = 5


class TriedRows(BaseModel):
    rows: list[dict[str, str | bool]] = Field(max_length=MAX_TRIED_ROWS)
    context: dict[str, str] = {}
    as_of: date = Field(default_factory=timezone.localdate)


def version_page(request: HttpRequest, version: SeedVersion) -> HttpResponse:
    formula, seed = version.formula, version.seed
    compilation = Compilation.objects.filter(version=version).first()
    # Runs over members' own notes are many, and each is on its member's page.
    runs = readable(request, Run.objects.filter(version__seed=seed, dataset__member=None))
    failures = failed_examples(version) if version.status == "draft" else []
    return row_page(
        request,
        seed,
        "version",
        version=version,
        versions=seed.versions.only(
            "seed", "number", "author", "created_at", "published_at", "is_discarded"
        ).order_by("-number"),
        is_working=version == seed.working,
        problems=[*(each.as_dict() for each in failures), *version.problems],
        rules=list(rules_of(version)),
        fields=[(title_of(f.name), f) for f in formula.fields if f.name in formula.used_fields],
        date_field=REVIEW_DATE if formula.needs_dates else "",
        attributes=[(title_of(name), name) for name in sorted(formula.attributes)],
        compilation=compilation,
        steps=steps_of(compilation) if compilation else [],
        runs=runs.select_related("version", "dataset", "job").order_by("-pk")[:RECENT_RUNS],
    )


def _try(request: HttpRequest, pk: int) -> HttpResponse:
    """Judge made-up rows. Nothing is stored."""
    version, tried = get_object_or_404(SeedVersion, pk=pk), posted(request, TriedRows)
    formula = version.formula
    result = formula.evaluate(tried.rows, context=tried.context, as_of=tried.as_of, trace=True)
    trace = [step.as_dict() for step in result.trace]
    context = {
        "verdict": result.verdict,
        "figures": figures(formula, result.output),
        "workings": workings(formula, trace, tried.context, str(result.verdict)),
        "keep": example_link(version, tried.rows, tried.context, verdict=result.verdict),
    }
    return TemplateResponse(request, "formulas/parts/tried.html", context)


def _diff(request: HttpRequest, pk: int) -> HttpResponse:
    """This version beside `?with=NUMBER`, or beside the one before it. The older is on the left."""
    version = get_object_or_404(SeedVersion, pk=pk)
    numbers = list(version.seed.versions.order_by("number").values_list("number", flat=True))
    asked = {str(number): number for number in numbers}.get(request.GET.get("with", ""))
    other = version.seed.version(asked or max(version.number - 1, 1))
    before, after = sorted([version, other], key=lambda each: each.number)
    context: dict[str, Any] = {"before": before, "after": after, "other": other}
    context |= {"version": version, "numbers": numbers, "pairs": side_by_side(before, after)}
    return row_page(request, version.seed, "diff", **context)


@admin.register(SeedVersion)
class SeedVersionAdmin(PageAdmin, PartAdmin):
    list_display = ["__str__", "status", "author", "created_at"]
    search_fields = ["seed__name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[SeedVersion]:
        return SeedVersion.objects.select_related("seed").order_by("-pk")

    def get_urls(self) -> list[URLPattern]:
        needs = ["formulas.view_seedversion"]
        return [
            staff_path("<int:pk>/try/", _try, name="formulas_seedversion_try", post=needs),
            staff_path("<int:pk>/diff/", _diff, name="formulas_seedversion_diff", get=needs),
            staff_path(
                "<int:pk>/review/",
                review,
                name="formulas_seedversion_review",
                get=needs,
                post=[*needs, "formulas.change_seed"],
            ),
            *super().get_urls(),
        ]

    def page(self, request: HttpRequest, row: SeedVersion) -> HttpResponse:
        return version_page(request, row)
