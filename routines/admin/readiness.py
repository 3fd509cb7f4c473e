"""Readiness rules, and the verdicts and flags that follow from them."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme

from holistic.accounts.actors import Actor
from holistic.accounts.models import Member
from holistic.accounts.practice_members import real_members
from holistic.errors import Conflict
from holistic.staff.pages import EditAdmin, ReadOnlyAdmin
from holistic.staff.panels import HOME, MEMBER
from holistic.staff.views import staff_page, staff_path
from routines.models import Assessment, ReadinessRule
from routines.readiness.rule_outcomes import (
    assessments,
    mark_seen,
    needing_attention,
    outcomes,
    with_quotes,
)
from routines.readiness.rules import save_rule

MOST_ON_HOME = 10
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
                    "note that passes its filter costs a model call. A verdict is no diagnosis."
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
        return [("needed", "Flagged or undecided, and not seen")]

    def queryset(self, request: HttpRequest, rows: QuerySet[Assessment]) -> QuerySet[Assessment]:
        return needing_attention(rows) if self.value() else rows


@admin.register(Assessment)
class AssessmentAdmin(ReadOnlyAdmin):
    list_display = ["member", "seed", "outcome", "days", "judged_at", "seen_by"]
    list_filter = [AttentionFilter]
    search_fields = ["=member__user_id", "member__name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Assessment]:
        return assessments()

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    @admin.display(description="Verdict", ordering="verdict__label")
    def outcome(self, row: Assessment) -> str:
        return (row.verdict and row.verdict.label) or "Undecided"

    def get_urls(self) -> list[URLPattern]:
        change = [VIEW, "routines.change_assessment"]
        return [
            staff_path("<int:pk>/seen/", self.seen, name="routines_assessment_seen", post=change),
            staff_path("<int:pk>/change/", self.page, name="routines_assessment_page", get=[VIEW]),
            *super().get_urls(),
        ]

    def page(self, request: HttpRequest, pk: int) -> HttpResponse:
        found = outcomes(with_quotes(assessments().filter(pk=pk)))
        context = {"outcomes": found, "opts": self.opts}
        return staff_page(request, "routines/assessment.html", "Assessment", context)

    def seen(self, request: HttpRequest, pk: int) -> HttpResponse:
        row, shown = get_object_or_404(Assessment, pk=pk), request.POST.get("verdict", "")
        verdict_id = int(shown) if shown.isdecimal() and len(shown) < 19 else None
        try:
            mark_seen(
                actor=Actor.staff(request),
                assessment=row,
                verdict_id=verdict_id,
                now=timezone.now(),
            )
        except Conflict as problem:
            messages.warning(request, problem.detail)
        back = request.POST.get("next", "")
        is_local = back.startswith("/") and url_has_allowed_host_and_scheme(back, None)
        return redirect(back if is_local else "admin:index")


@HOME.add("routines/panels/flagged.html", permission=VIEW, order=10)
def flagged_panel(request: HttpRequest, **_: Any) -> dict[str, Any] | None:
    if not ReadinessRule.objects.filter(is_active=True).exists():
        return None
    rows = needing_attention(assessments().filter(member__in=real_members()))
    found = outcomes(with_quotes(rows)[:MOST_ON_HOME])
    return {"outcomes": found, "more": rows.count() - len(found)}


@MEMBER.add("routines/panels/readiness.html", permission=VIEW, order=15)
def readiness_panel(request: HttpRequest, member: Member, **_: Any) -> dict[str, Any] | None:
    if not ReadinessRule.objects.filter(is_active=True).exists():
        return None
    return {"outcomes": outcomes(with_quotes(assessments().filter(member=member)))}
