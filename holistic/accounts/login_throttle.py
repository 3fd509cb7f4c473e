"""How django-axes throttles admin's login."""

from collections.abc import Mapping
from ipaddress import ip_address
from typing import Any

from axes.models import AccessAttempt
from django.conf import settings
from django.contrib import admin
from django.contrib.admin.forms import AdminAuthenticationForm
from django.db.models import Sum
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils import timezone

# Counted for a name at one address, so that a stranger's few guesses lock nobody else out.
MAX_FAILURES = 5
MAX_FAILURES_OF_A_NAME = 50
MAX_FAILURES_OF_AN_ADDRESS = 100


def address_of(request: HttpRequest) -> str:
    """A proxy may pass on whatever its caller wrote in `X-Forwarded-For`."""
    try:
        return str(ip_address(request.META.get("REMOTE_ADDR", "").partition("%")[0]))
    except ValueError:
        return "0.0.0.0"


def failure_limit(request: HttpRequest, credentials: Mapping[str, Any] | None) -> int:
    """None at all for a name that is guessed from many places, or a place that tries many names."""
    name = (credentials or {}).get("username")
    is_under_attack = (
        _failures(username=name) >= MAX_FAILURES_OF_A_NAME
        or _failures(ip_address=address_of(request)) >= MAX_FAILURES_OF_AN_ADDRESS
    )
    return 0 if is_under_attack else MAX_FAILURES


def _failures(**match: Any) -> int:
    since = timezone.now() - settings.AXES_COOLOFF_TIME
    recent = AccessAttempt.objects.filter(attempt_time__gte=since, **match)
    return int(recent.aggregate(total=Sum("failures_since_start", default=0))["total"])


def locked_out(request: HttpRequest, response: HttpResponse, credentials: Any) -> HttpResponse:
    """The login page again, saying how long to wait."""
    seconds = int(settings.AXES_COOLOFF_TIME.total_seconds())
    form = (admin.site.login_form or AdminAuthenticationForm)(request, data={})
    form.errors.clear()
    form.add_error(None, f"Too many failed attempts. Wait {seconds // 60} minutes, then try again.")
    context = {
        **admin.site.each_context(request),
        "title": "Log in",
        "form": form,
        "app_path": request.get_full_path(),
    }
    headers = {"Retry-After": str(seconds)}
    page = TemplateResponse(request, "admin/login.html", context, status=429, headers=headers)
    return page.render()
