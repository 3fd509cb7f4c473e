"""The home page: whatever the apps say needs attention."""

from typing import Any

from django.http import HttpRequest
from django.utils import timezone

from holistic.llm.work import models_in_use
from holistic.staff.panels import HOME


def home_page(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    panels = HOME.render(request, now=timezone.now())
    return context | {"title": "Home", "panels": panels, "model": ", ".join(models_in_use())}
