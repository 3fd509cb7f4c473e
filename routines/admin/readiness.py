"""Readiness rules, and the verdicts and flags that follow from them."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.db.models.functions import Left
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, reverse

from formulas.admin.access import MAY_READ_NOTES
from formulas.models import Reading
from holistic.accounts.models import Member
from holistic.alerts.models import Alert
from holistic.alerts.sources import LONGEST_QUOTE, Details, alert_source
from holistic.staff.pages import EditAdmin, UndeletableAdmin
from holistic.staff.panels import MEMBER
from holistic.staff.views import staff_page, staff_path
from routines.models import Assessment, ReadinessRule
from routines.readiness.alerts import SOURCE
from routines.readiness.rule_outcomes import (
    assessments,
    needing_attention,
    outcomes,
    with_quotes,
)
from routines.readiness.rules import save_rule

VIEW = "routines.view_assessment"


@admin.register(ReadinessRule)
class ReadinessRuleAdmin(EditAdmin):
    list_display = ["seed", "verdict", "days", "readiness_mode", "flag", "is_active"]
    list_select_related = ["seed"]
    list_filter = ["is_active"]
    fieldsets = [
        (
            None,
            {
                "description": (
                    "The seed judges each member's recent messages and check-in notes. Each new "
                    "note costs a model call, whatever its keywords. A verdict is no diagnosis."
                ),
                "fields": ["seed", "verdict", "days", "readiness_mode", "flag", "is_active"],
            },
        )
    ]

    def save_model(self, request: HttpRequest, obj: ReadinessRule, form: Any, change: bool) -> None:
        save_rule(obj)


class AttentionFilter(admin.SimpleListFilter):
    title = "attention"
    parameter_name = "attention"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("needed", "With an open alert")]

    def queryset(self, request: HttpRequest, rows: QuerySet[Assessment]) -> QuerySet[Assessment]:
        return needing_attention(rows) if self.value() else rows


@admin.register(Assessment)
class AssessmentAdmin(UndeletableAdmin):
    list_display = ["member", "seed", "outcome", "days", "judged_at"]
    list_filter = [AttentionFilter]
    search_fields = ["=member__user_id", "member__name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Assessment]:
        return assessments()

    @admin.display(description="Verdict", ordering="verdict__label")
    def outcome(self, row: Assessment) -> str:
        return (row.verdict and row.verdict.label) or "Undecided"

    def get_urls(self) -> list[URLPattern]:
        return [
            staff_path("<int:pk>/change/", self.page, name="routines_assessment_page", get=[VIEW]),
            staff_path("<int:pk>/label/", _label, name="routines_assessment_label", get=[VIEW]),
            staff_path("<int:pk>/score/", _score, name="routines_assessment_score", get=[VIEW]),
            *super().get_urls(),
        ]

    def page(self, request: HttpRequest, pk: int) -> HttpResponse:
        found = outcomes(with_quotes(assessments().filter(pk=pk)))
        context = {"outcomes": found, "opts": self.opts}
        return staff_page(request, "routines/assessment.html", "Assessment", context)


def _label(request: HttpRequest, pk: int) -> HttpResponse:
    """Links lead here, since each judging replaces the verdict and its readings."""
    row = get_object_or_404(Assessment, pk=pk)
    unread = Reading.objects.to_label().filter(verdict=row.verdict_id or 0).order_by("pk").first()
    if unread is None:
        return redirect("admin:routines_assessment_page", pk)
    return redirect("admin:formulas_reading_change", unread.pk)


def _score(request: HttpRequest, pk: int) -> HttpResponse:
    row = get_object_or_404(Assessment, pk=pk)
    if row.verdict_id is None:
        return redirect("admin:routines_assessment_page", pk)
    return redirect("admin:formulas_verdict_change", row.verdict_id)


@alert_source(SOURCE, permission=VIEW)
def alert_details(request: HttpRequest, alerts: list[Alert]) -> dict[str, Details]:
    found = outcomes(with_quotes(assessments().filter(alert__in=alerts)))
    verdicts = [outcome.assessment.verdict_id for outcome in found]
    waiting = Reading.objects.to_label().filter(verdict__in=verdicts).order_by("document__row")
    newest_unread = dict(waiting.values_list("verdict", Left("document__text", LONGEST_QUOTE + 1)))
    details = {}
    for outcome in found:
        row = outcome.assessment
        unread = None if outcome.verdict else newest_unread.get(row.verdict_id or 0)
        if unread and request.user.has_perms([MAY_READ_NOTES, "alerts.change_alert"]):
            address = reverse("admin:routines_assessment_label", args=[row.pk])
            details[str(row.pk)] = Details(unread, "Read and label", address)
        else:
            address = reverse("admin:routines_assessment_page", args=[row.pk])
            quote = next((each.quote for each in outcome.weightiest_quotes), "")
            details[str(row.pk)] = Details(quote, "See the evidence", address)
    return details


@MEMBER.add("routines/panels/readiness.html", permission=VIEW, order=15)
def readiness_panel(request: HttpRequest, member: Member, **_: Any) -> dict[str, Any] | None:
    if not ReadinessRule.objects.filter(is_active=True).exists():
        return None
    return {"outcomes": outcomes(with_quotes(assessments().filter(member=member)))}
