"""What the app's admin pages share."""

import json
from collections.abc import Callable
from typing import Any

from django import forms
from django.core.exceptions import PermissionDenied
from django.db.models import Model
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html
from django.utils.http import urlencode
from django.utils.safestring import SafeString

from formulas.models import SeedVersion
from holistic.errors import Invalid, Problem
from holistic.staff.pages import ReadOnlyAdmin, UndeletableAdmin
from holistic.staff.scoped_admin import narrow_choices
from holistic.staff.views import staff_page

# Servers refuse a much longer address.
MAX_LINK_CHARS = 4_000


class PartAdmin(UndeletableAdmin):
    """For rows that are deleted only with the seed, dataset or run that they are part of."""

    show_full_result_count = False


class PageAdmin(ReadOnlyAdmin):
    """Admin's own list, and `page` in place of the change form."""

    def page(self, request: HttpRequest, row: Any) -> HttpResponse:
        raise NotImplementedError

    def change_view(
        self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        if request.method == "POST" or not self.has_view_permission(request):
            raise PermissionDenied
        if (row := self.get_object(request, object_id)) is None:
            raise Http404
        return self.page(request, row)


def deleted_whole(rows: Any, *, protected: Any = ()) -> Any:
    """For `get_deleted_objects`: name the rows, not their thousands of parts."""
    return [str(row) for row in rows], {}, set(), [str(row) for row in protected]


def require(request: HttpRequest, *permissions: str) -> None:
    if not request.user.has_perms([f"formulas.{name}" for name in permissions]):
        raise PermissionDenied


def list_url(model: type[Model], **filters: object) -> str:
    address = reverse(f"admin:formulas_{model._meta.model_name}_changelist")
    return f"{address}?{urlencode({name: str(value) for name, value in filters.items()})}"


def page_url(row: Model) -> str:
    return reverse(f"admin:{row._meta.app_label}_{row._meta.model_name}_change", args=[row.pk])


def changes_link(version: SeedVersion, *, since: int) -> SafeString:
    """It opens beside the form, so that what was typed stays."""
    address = reverse("admin:formulas_seedversion_diff", args=[version.pk], query={"with": since})
    return format_html(
        '<a class="underline" href="{}" target="_blank">See what changed</a>', address
    )


def example_link(version: SeedVersion, rows: Any, context: Any, **known: object) -> str:
    """The address of a form that saves these rows as an example, unless there are too many."""
    asked = {"seed": version.seed_id, "rows": json.dumps(rows), "context": json.dumps(context)}
    query = {name: str(value) for name, value in (asked | known).items()}
    address = reverse("admin:formulas_example_add", query=query)
    return address if len(address) <= MAX_LINK_CHARS else ""


def row_page(request: HttpRequest, row: Model, template: str, **context: Any) -> HttpResponse:
    """A row's own page, under admin's breadcrumbs."""
    crumbs = {"opts": row._meta, "original": row}
    return staff_page(request, f"formulas/{template}.html", str(row), crumbs | context)


def form_page(
    request: HttpRequest,
    form: forms.Form,
    act: Callable[[dict[str, Any]], str],
    *,
    title: str,
    template: str = "form",
    **context: Any,
) -> HttpResponse:
    """Show a form. `act` takes its valid data and returns where to go; a refusal marks the form."""
    narrow_choices(request, form)
    if form.is_valid():
        try:
            return redirect(act(form.cleaned_data))
        except Invalid as refusal:
            for path, messages in refusal.errors.items():
                name = path.rpartition(".")[2]
                form.add_error(name if name in form.fields else None, " ".join(messages))
        except Problem as problem:
            form.add_error(None, problem.detail)
    return staff_page(request, f"formulas/{template}.html", title, {"form": form, **context})


def bound(request: HttpRequest) -> dict[str, Any]:
    """The arguments that bind a form on a POST."""
    return {"data": request.POST, "files": request.FILES} if request.method == "POST" else {}
