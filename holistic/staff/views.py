"""Custom admin views, each behind the login, CSRF and a named permission."""

from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any, TypeVar

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Model
from django.http import HttpRequest, HttpResponseBase, HttpResponseNotAllowed
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from pydantic import BaseModel

from holistic.api.parsers import refuse_crowded, refuse_unstorable
from holistic.api.problems import problem_response
from holistic.errors import Problem, as_invalid
from holistic.text.sanitize import storable

MAX_SEARCH = 500

Form = TypeVar("Form", bound=BaseModel)
View = Callable[..., HttpResponseBase]


def staff_path(
    route: str,
    view: View,
    *,
    name: str,
    get: Sequence[str] = (),
    post: Sequence[str] = (),
    max_file_bytes: int = 0,
    of: type[Model] | None = None,
) -> URLPattern:
    """A pattern for `ModelAdmin.get_urls`. `get` and `post` list the permissions that each needs.

    A method with none is not allowed. A Problem that the view raises is answered as JSON.
    A view that takes a file says how large it may be. The site answers 404 if the route's
    `member_id` or `pk` is outside the caseload. `of` is the table of `pk`, if not the admin's own.
    """
    needs = {method: names for method, names in (("GET", get), ("POST", post)) if names}

    @wraps(view)
    def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        if request.method not in needs:
            return HttpResponseNotAllowed(needs)
        if not request.user.has_perms(needs[request.method]):
            raise PermissionDenied
        try:
            return view(request, **kwargs)
        except Problem as problem:
            return problem_response(problem)

    vars(guarded)["of"] = of
    served = admin.site.admin_view(guarded)
    vars(served)["max_file_bytes"] = max_file_bytes
    return path(route, served, name=name)


def staff_page(
    request: HttpRequest, template: str, title: str, context: Mapping[str, Any], status: int = 200
) -> TemplateResponse:
    """Render a template that extends `staff/page.html`."""
    context = {**admin.site.each_context(request), "title": title, **context}
    return TemplateResponse(request, template, context, status=status)


def posted(request: HttpRequest, kind: type[Form]) -> Form:
    """The JSON that a page's script sent."""
    if request.content_type == "multipart/form-data":
        raise Problem("Send JSON.")
    refuse_crowded(request.body.decode(errors="replace"))
    with as_invalid():
        form = kind.model_validate_json(request.body or b"{}")
    refuse_unstorable(form.model_dump())
    return form


def submitted(request: HttpRequest, kind: type[Form]) -> Form:
    """The fields of a `<form data-live>`, whose script shows a refusal beside its field."""
    with as_invalid():
        form = kind.model_validate(request.POST.dict())
    refuse_unstorable(form.model_dump())
    return form


def searched(request: HttpRequest) -> str:
    """What was typed in a page's search box."""
    return storable(request.GET.get("q", "")).strip()[:MAX_SEARCH]
