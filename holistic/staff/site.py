"""The admin site. Every view passes through it, so it keeps caseloads apart and logs the views."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.apps import apps
from django.contrib.admin import ModelAdmin
from django.contrib.admin.utils import unquote
from django.core.exceptions import ValidationError
from django.db.models import Model
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.urls import URLPattern, path
from django.utils.text import capfirst
from django.views.decorators.cache import never_cache
from unfold.sites import UnfoldAdminSite

from holistic.accounts.models import Member
from holistic.accounts.practice_members import practice_id
from holistic.accounts.second_factor import awaits_code
from holistic.staff.access_log import log_shown, note_opened
from holistic.staff.home import operations_page
from holistic.staff.panels import SITE_URLS
from holistic.staff.reach import in_caseload, member_path, practice_chats
from holistic.staff.scoped_admin import Scoped
from holistic.staff.second_factor_pages import ask_for_code, own_second_factor
from holistic.staff.views import staff_path


class StaffSite(UnfoldAdminSite):
    def register(self, model_or_iterable: Any, admin_class: Any = None, **options: Any) -> None:
        chosen = admin_class or ModelAdmin
        # Scoped goes first, where an admin's own `get_queryset` can't bypass it.
        bases = (Scoped,) if chosen is ModelAdmin else (Scoped, chosen)
        scoped = type(chosen.__name__, bases, {"__module__": chosen.__module__})
        super().register(model_or_iterable, scoped, **options)

    def extra_urls(self) -> list[URLPattern]:
        own = self.admin_view(own_second_factor)
        return [
            staff_path("operations/", operations_page, name="operations", get=["jobs.view_job"]),
            path("second-factor/", own, name="second_factor"),
            *SITE_URLS,
        ]

    def has_permission(self, request: HttpRequest) -> bool:
        return super().has_permission(request) and not awaits_code(request)

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if super().has_permission(request) and awaits_code(request):
            return never_cache(ask_for_code)(request)
        response: HttpResponse = super().login(request, extra_context)
        return response

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        return super().admin_view(self._gated(view), cacheable)

    def _gated(self, view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
        @wraps(view)
        def gated(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            owner = _model_of(request)
            is_logged = getattr(owner and self._registry.get(owner), "shows_health_data", True)
            if "member_id" in kwargs:
                _admit(request, Member, kwargs["member_id"], is_logged=True)
            row = unquote(kwargs["object_id"]) if "object_id" in kwargs else kwargs.get("pk")
            model = getattr(view, "of", None) or (None if "member_id" in kwargs else owner)
            if row is not None and model:
                _admit(request, model, row, is_logged=is_logged or model is Member)
            response = view(request, *args, **kwargs)
            is_json = isinstance(response, JsonResponse)
            if response.status_code == 200 and (request.method != "POST" or not is_json):
                page = capfirst(owner._meta.verbose_name_plural) if owner else _name_of(request)
                log_shown(request, page=str(page), is_refresh=is_json)
            return response

        return gated


def _model_of(request: HttpRequest) -> type[Model] | None:
    """Addresses go /admin/app/model/…"""
    try:
        app, model = request.path_info.split("/")[2:4]
        return apps.get_model(app, model)
    except (LookupError, ValueError):
        return None


def _name_of(request: HttpRequest) -> str:
    return capfirst(request.path_info.split("/")[2]) or "Home"


def _admit(request: HttpRequest, model: type[Model], pk: object, *, is_logged: bool) -> None:
    """A row of another coach's member, or of another's practice chat, seems not to exist."""
    try:
        row = model._base_manager.filter(pk=pk)
    except (ValueError, ValidationError):
        return  # The view refuses it in its own way.
    mine = in_caseload(request, row)
    own = practice_id(request.user.pk)
    others = [member for member, name in practice_chats(request).items() if name != own]
    if others and (to_member := member_path(model)):
        mine = mine.exclude(**{f"{to_member}__in": others})
    if mine is not row and not mine.exists():
        raise Http404
    if is_logged:
        note_opened(request, row)
