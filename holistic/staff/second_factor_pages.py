"""Asking for a code at login, and the page where staff turn their second factor on and off."""

from base64 import b32encode
from typing import Any, cast

import django_otp
from django.contrib import admin, auth, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.http import url_has_allowed_host_and_scheme

from holistic.accounts import second_factor
from holistic.accounts.models import User
from holistic.errors import Invalid
from holistic.staff.repeated_forms import mark_saved
from holistic.staff.views import staff_page

_SETTING_UP = "holistic.setting_up"


def _verify(request: HttpRequest) -> str:
    """Why the code that was sent is refused, or nothing."""
    try:
        device = second_factor.check_code(cast(User, request.user), request.POST.get("code", ""))
    except Invalid as refusal:
        return refusal.errors["code"][0]
    request.session.cycle_key()
    django_otp.login(request, device)
    return ""


def ask_for_code(request: HttpRequest) -> HttpResponse:
    """The login page, for someone whose password was right."""
    if "cancel" in request.POST:
        auth.logout(request)
        return redirect("admin:login")
    fault = ""
    if request.method == "POST" and not (fault := _verify(request)):
        wanted = request.GET.get("next", "")
        is_ours = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None)
        return redirect(wanted if is_ours else "admin:index")
    context = {**admin.site.each_context(request), "title": "Enter your code", "fault": fault}
    return TemplateResponse(request, "staff/ask_for_code.html", context)


def own_second_factor(request: HttpRequest) -> HttpResponse:
    user, action = cast(User, request.user), request.POST.get("action")
    context: dict[str, Any] = {}
    if action == "begin":
        request.session[_SETTING_UP] = second_factor.begin(user).pk
        return redirect("admin:second_factor")
    if action in {"codes", "off"} and (fault := _verify(request)):
        context["fault"] = fault
    elif action == "off":
        second_factor.turn_off(user)
        messages.success(request, "Your second factor is off.")
        return redirect("admin:second_factor")
    elif action == "codes":
        context["codes"] = second_factor.new_recovery_codes(user)
        mark_saved(request)
    app = second_factor.app_of(user)
    if app and not app.confirmed and app.pk != request.session.get(_SETTING_UP):
        app = None  # Only the session that began a set-up sees its secret.
    if app and not app.confirmed:
        import segno  # Only this page needs it.

        context["picture"] = segno.make(app.config_url).svg_data_uri(scale=4, light="#fff")
        context["key"] = b32encode(app.bin_key).decode()
    context |= {"app": app, "left": second_factor.recovery_codes_left(user)}
    return staff_page(request, "staff/second_factor.html", "Second factor", context)
