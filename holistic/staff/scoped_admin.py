"""What the site puts in front of every ModelAdmin, so that none of them can forget the caseload."""

from functools import wraps
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.admin.utils import get_fields_from_path
from django.db.models import CASCADE, PROTECT, RESTRICT, QuerySet
from django.http import HttpRequest

from holistic.staff.access_log import note_shown
from holistic.staff.reach import in_caseload, is_limited, member_path, reachable

IN_USE = "Members outside your caseload use it. Ask a Lead."


class Scoped(admin.ModelAdmin):  # type: ignore[type-arg]
    """Search, autocomplete, counts, actions and history all start from `get_queryset`."""

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return reachable(request, super().get_queryset(request))

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        return with_reachable_choices(request, super().get_form(request, *args, **kwargs))

    def get_formsets_with_inlines(self, request: HttpRequest, obj: Any = None) -> Any:
        for formset, inline in super().get_formsets_with_inlines(request, obj):
            form = with_reachable_choices(request, formset.form)
            yield type(formset.__name__, (formset,), {"form": form}), inline

    def get_formset_kwargs(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        """A shared row's inline may list members' rows, as a story lists who has heard it."""
        options = super().get_formset_kwargs(request, *args, **kwargs)
        return options | {"queryset": reachable(request, options["queryset"])}

    def get_list_filter(self, request: HttpRequest) -> Any:
        """Django would offer every row of a related table as a choice."""
        return [
            (each, admin.RelatedOnlyFieldListFilter) if self._leads_to_members(each) else each
            for each in super().get_list_filter(request)
        ]

    def _leads_to_members(self, lookup: object) -> bool:
        if not isinstance(lookup, str):
            return False
        field: Any = get_fields_from_path(self.model, lookup)[-1]
        return bool(field.related_model and member_path(field.related_model))

    def changelist_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        response = super().changelist_view(request, *args, **kwargs)
        if listed := (getattr(response, "context_data", None) or {}).get("cl"):
            self._note_shown(request, list(listed.result_list))
        return response

    def _note_shown(self, request: HttpRequest, rows: Any) -> None:
        if getattr(self, "shows_health_data", True):
            note_shown(request, rows)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """A shared row's deletion would list, and take with it, rows of other coaches' members."""
        self._note_shown(request, objs)
        relations: Any = self.opts.related_objects if is_limited(request) else ()
        for relation in relations:
            if getattr(relation, "on_delete", None) in (CASCADE, PROTECT, RESTRICT):
                lookup = {f"{relation.field.name}__in": list(objs)}
                rows = relation.related_model._base_manager.filter(**lookup)
                if rows.count() != in_caseload(request, rows).count():
                    return [], {}, set(), [IN_USE]
        return super().get_deleted_objects(objs, request)


def with_reachable_choices(request: HttpRequest, form: Any) -> Any:
    # A template tries to call the class, and goes by its signature to excuse the failure.
    @wraps(form.__init__)
    def narrow(self: forms.Form, *args: Any, **kwargs: Any) -> None:
        form.__init__(self, *args, **kwargs)
        narrow_choices(request, self)

    return type(form.__name__, (form,), {"__init__": narrow})


def narrow_choices(request: HttpRequest, form: forms.BaseForm) -> None:
    for field in form.fields.values():
        if isinstance(field, forms.ModelChoiceField) and field.queryset is not None:
            field.queryset = reachable(request, field.queryset)
