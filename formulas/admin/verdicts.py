"""A verdict's page: from the label, through the arithmetic, to each quote in its document."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import BooleanField, ExpressionWrapper, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from unfold.decorators import display

from formulas.admin.access import may_label, readable
from formulas.admin.arithmetic import Working, figures, signed, workings
from formulas.admin.delete_subject import subject_deletion_url
from formulas.admin.pages import PageAdmin, PartAdmin, row_page
from formulas.admin.seed_display import title_of
from formulas.datasets.member_subjects import member_named
from formulas.models import Document, Reading, Verdict
from formulas.runs.evidence import highlighted, quotes
from formulas.seeds.plain_english import value_in_words
from holistic.staff.reach import reachable

DOCUMENTS_A_PAGE = 50


@admin.register(Verdict)
class VerdictAdmin(PageAdmin, PartAdmin):
    list_display = ["subject", "outcome", "state", "numbers", "unread", "run"]
    list_filter = ["status"]
    search_fields = ["subject", "label"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Verdict]:
        verdicts = Verdict.objects.select_related("run__version__seed", "run__dataset")
        return readable(request, verdicts).order_by("-run", "subject")

    def page(self, request: HttpRequest, row: Verdict) -> HttpResponse:
        formula = row.run.version.formula
        unscored = ExpressionWrapper(Q(fields__isnull=True), BooleanField())
        in_order = row.readings.order_by(unscored, "document")
        documents = list(in_order.values_list("document", flat=True))
        page = Paginator(documents, DOCUMENTS_A_PAGE).get_page(request.GET.get("page"))
        steps = workings(formula, row.trace, row.context, row.label)
        cited = {part["document"] for step in steps for part in step.parts}
        wanted = row.readings.filter(document__in=cited.union(page)).select_related("document")
        readings = {each.document_id: each for each in wanted.defer("document__embedding")}
        _cite(steps, readings, documents, page.number)
        added = _added(row)
        return row_page(
            request,
            row,
            "verdict",
            verdict=row,
            member=reachable(request, member_named(row.subject)).first(),
            deletion=subject_deletion_url(row.run.dataset_id, row.subject),
            figures=figures(formula, row.output) if row.trace else [],
            workings=steps,
            page=page,
            documents=[_shown(readings[pk]) | {"added": added[pk]} for pk in page],
            passed_over=_passed_over(row),
            may_label=may_label(request, row.run.dataset),
            first_waiting=row.readings.to_label().order_by("pk").first(),
        )

    @admin.display(description="Verdict", ordering="label")
    def outcome(self, verdict: Verdict) -> str:
        return verdict.label or verdict.error or " or ".join(map(str, verdict.possible_verdicts))

    @display(description="Status", label={"Decided": "success", "Undecided": "warning"})
    def state(self, verdict: Verdict) -> str:
        return "Unproven" if verdict.label and not verdict.proven else verdict.get_status_display()

    def numbers(self, verdict: Verdict) -> str:
        values = sorted(verdict.output.items())
        shown = ", ".join(
            f"{title_of(name)} {value_in_words(n)}"
            for name, n in values
            if isinstance(n, int | float)
        )
        return f"{shown} so far" if shown and verdict.partial else shown


def _passed_over(verdict: Verdict) -> QuerySet[Document]:
    """The first of the subject's documents that the run has no reading of."""
    unseen = verdict.run.documents.filter(subject=verdict.subject).exclude(
        readings__verdict=verdict
    )
    return unseen.defer("embedding").order_by("row")[:DOCUMENTS_A_PAGE]


def _cite(
    steps: Sequence[Working], readings: dict[int, Reading], documents: Sequence[int], shown: int
) -> None:
    """Give each part of a sum its quote, and the address of its document."""
    pages = {pk: at // DOCUMENTS_A_PAGE + 1 for at, pk in enumerate(documents)}
    for part in (part for step in steps for part in step.parts):
        pk = part["document"]
        part["quote"] = " … ".join(each.quote for each in quotes(readings[pk]))
        part["address"] = ("" if pages[pk] == shown else f"?page={pages[pk]}") + f"#document-{pk}"


def _added(verdict: Verdict) -> dict[int, list[tuple[str, str]]]:
    added = defaultdict(list)
    for step in verdict.trace:
        for part in step["rows"]:
            added[part["document"]].append((title_of(step["name"]), signed(part["adds"])))
    return added


def _shown(reading: Reading) -> dict[str, Any]:
    values = sorted((reading.fields or {}).items())
    return {
        "reading": reading,
        "pieces": highlighted(reading),
        "values": [(title_of(name), value_in_words(v)) for name, v in values if v is not None],
    }
