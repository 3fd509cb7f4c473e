"""Alerts on Home, on a member's page, and as a list of all that there have been."""

from datetime import datetime
from typing import Any

from django.contrib import admin
from django.db.models import Q
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.urls import URLPattern
from pydantic import BaseModel

from holistic.accounts.actors import Actor
from holistic.accounts.models import Member
from holistic.alerts.models import Alert, AlertQuerySet
from holistic.alerts.raising import resolve_alert
from holistic.alerts.sources import with_details
from holistic.staff.access_log import note_shown
from holistic.staff.pages import UndeletableAdmin, choice_filter
from holistic.staff.paging import paged
from holistic.staff.panels import HOME, MEMBER
from holistic.staff.reach import reachable
from holistic.staff.views import staff_page, staff_path, submitted

VIEW, RESOLVE = "alerts.view_alert", "alerts.change_alert"
SHOWN = 10


def _open_alerts(request: HttpRequest, alerts: AlertQuerySet) -> dict[str, Any]:
    rows = reachable(request, alerts.open().gravest_first()).select_related("member")
    page = paged(request, rows, name="alerts", size=SHOWN)
    note_shown(request, page.rows)
    return {"page": page, "alerts": with_details(request, page.rows)}


@HOME.add("alerts/panel.html", permission=VIEW, order=0)
def home_panel(request: HttpRequest, now: datetime) -> dict[str, Any]:
    return _open_alerts(request, Alert.objects.all())


@MEMBER.add("alerts/panel.html", permission=VIEW, order=0)
def member_panel(request: HttpRequest, member: Member, now: datetime) -> dict[str, Any] | None:
    context = _open_alerts(request, Alert.objects.filter(member=member))
    return context if context["alerts"] else None


class SeenAlert(BaseModel):
    revision: int


def _resolve(request: HttpRequest, pk: int) -> JsonResponse:
    alert, seen = get_object_or_404(Alert, pk=pk), submitted(request, SeenAlert)
    resolve_alert(actor=Actor.staff(request), alert=alert, seen_revision=seen.revision)
    return JsonResponse({"message": "Resolved. It opens again if things get worse."})


def _page(request: HttpRequest, pk: int) -> HttpResponse:
    alert = get_object_or_404(Alert.objects.select_related("member"), pk=pk)
    context = {"alerts": with_details(request, [alert]), "opts": Alert._meta}
    return staff_page(request, "alerts/alert.html", str(alert), context)


BY_STATUS = choice_filter(
    "status",
    "status",
    open=("Open", Q(resolved_at=None)),
    resolved=("Resolved", ~Q(resolved_at=None)),
)


@admin.register(Alert)
class AlertAdmin(UndeletableAdmin):
    list_display = ["summary", "member", "kind", "gravity", "opened_at", "status"]
    list_filter = [BY_STATUS, "kind", "gravity"]
    list_select_related = ["member"]
    search_fields = ["=member__user_id", "member__name"]
    ordering = ["-opened_at"]

    @admin.display(ordering="resolved_at")
    def status(self, alert: Alert) -> str:
        if alert.resolved_by:
            return f"Resolved by {alert.resolved_by}"
        return "Open" if alert.is_open else "Its cause went away"

    def get_urls(self) -> list[URLPattern]:
        return [
            staff_path("<int:pk>/resolve/", _resolve, name="alert_resolve", post=[VIEW, RESOLVE]),
            staff_path("<int:pk>/change/", _page, name="alert", get=[VIEW]),
            *super().get_urls(),
        ]
