from typing import Any

from django.contrib import admin
from django.db.models import BooleanField, ExpressionWrapper, Q, QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string
from unfold.decorators import display

from formulas.admin.pages import PartAdmin
from formulas.models import Verdict
from formulas.runs.evidence import highlighted

SHOWN = 100


@admin.register(Verdict)
class VerdictAdmin(PartAdmin):
    list_display = ["subject", "outcome", "state", "numbers", "unread", "filtered_out", "run"]
    list_filter = ["status"]
    search_fields = ["subject", "label"]
    fields = [
        *(("subject", "run"), ("outcome", "state"), ("unread", "filtered_out")),
        *("arithmetic", "documents"),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Verdict]:
        verdicts = Verdict.objects.select_related("run__version__seed", "run__dataset")
        return verdicts.order_by("-run", "subject")

    @admin.display(description="Verdict", ordering="label")
    def outcome(self, verdict: Verdict) -> str:
        return verdict.label or verdict.error or " or ".join(map(str, verdict.possible_verdicts))

    @display(description="Status", label={"Decided": "success", "Undecided": "warning"})
    def state(self, verdict: Verdict) -> str:
        return "Unproven" if verdict.label and not verdict.proven else verdict.get_status_display()

    def numbers(self, verdict: Verdict) -> str:
        values = sorted(verdict.output.items())
        shown = ", ".join(f"{name} {n}" for name, n in values if isinstance(n, int | float))
        return f"{shown} so far" if shown and verdict.partial else shown

    def arithmetic(self, verdict: Verdict) -> str:
        """From the verdict down to each document."""
        rows = dict(verdict.readings.values_list("document", "document__row"))
        name = verdict.run.version.formula.verdict_name
        steps: list[dict[str, Any]] = []
        for step in reversed(verdict.trace):
            parts = [part | {"row": rows[part["document"]]} for part in step["rows"][:SHOWN]]
            value = (verdict.label or None) if step["name"] == name else step["value"]
            more = len(step["rows"]) - len(parts)
            steps.append(step | {"rows": parts, "value": value, "more": more})
        return render_to_string("formulas/trace.html", {"steps": steps})

    def documents(self, verdict: Verdict) -> str:
        scored_first = ExpressionWrapper(Q(fields__isnull=True), BooleanField())
        readings = verdict.readings.select_related("document").order_by(scored_first, "document")
        items = [
            {"reading": each, "pieces": highlighted(each), "values": (each.fields or {}).items()}
            for each in readings[:SHOWN]
        ]
        more = verdict.readings.count() - len(items)
        return render_to_string("formulas/readings.html", {"items": items, "more": more})
