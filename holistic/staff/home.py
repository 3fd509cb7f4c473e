"""The home page: whatever the apps say needs attention."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.utils import timezone

from holistic.staff.panels import HOME


def home_page(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    panels = HOME.render(request, now=timezone.now())
    return context | {"title": "Home", "panels": panels, "model": settings.HOLISTIC_LLM_MODEL}
