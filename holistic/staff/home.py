"""Home, for whatever needs a coach, and Operations, for whatever needs an operator."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from holistic.staff.panels import HOME, OPERATIONS
from holistic.staff.views import staff_page


def home_page(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    return context | {"title": "Home", "panels": HOME.render(request, now=timezone.now())}


def operations_page(request: HttpRequest) -> HttpResponse:
    panels = OPERATIONS.render(request, now=timezone.now())
    return staff_page(request, "staff/panels.html", "Operations", {"panels": panels})
