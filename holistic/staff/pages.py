"""Building blocks for admin pages."""

import json
from collections.abc import Iterator
from typing import Any

from django.contrib.admin import SimpleListFilter
from django.db.models import Model, Q, QuerySet
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.safestring import SafeString
from unfold.admin import ModelAdmin

from holistic.accounts.models import Member
from holistic.staff.repeated_forms import mark_saved
from holistic.staff.stale_forms import Merging, MergingRows


class EditAdmin(ModelAdmin):
    """For rows that staff add or edit. A page that is out of date undoes no newer edit."""

    def get_form(self, request: HttpRequest, obj: Any = None, *args: Any, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, *args, **kwargs)
        return type(form.__name__, (Merging, form), {}) if obj else form

    def get_formsets_with_inlines(self, request: HttpRequest, obj: Any = None) -> Iterator[Any]:
        for formset, inline in super().get_formsets_with_inlines(request, obj):
            form = type(formset.form.__name__, (Merging, formset.form), {})
            yield type(formset.__name__, (MergingRows, formset), {"form": form}), inline

    def get_object(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        """Two saves take turns. A member's rows are held through the member, as elsewhere."""
        row: Model | None = super().get_object(request, *args, **kwargs)
        match = request.resolver_match
        is_saving = request.method == "POST" and match and str(match.url_name).endswith("_change")
        if row is None or not is_saving:
            return row
        member = getattr(row, "member_id", None)
        held = (
            Member.objects.filter(pk=member)
            if member
            else self.model._base_manager.filter(pk=row.pk)
        )
        held.select_for_update(no_key=True).exists()
        return super().get_object(request, *args, **kwargs)

    def log_addition(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        mark_saved(request)
        return super().log_addition(request, *args, **kwargs)


class ReadOnlyAdmin(ModelAdmin):
    """For rows that only code writes."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class UndeletableAdmin(ReadOnlyAdmin):
    """For rows that only code writes or deletes."""

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class DeletesEach(ModelAdmin):
    """Deleting several rows calls `delete_model` for each, where Django would bypass it."""

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        for row in queryset:
            self.delete_model(request, row)


def choice_filter(heading: str, parameter: str, **choices: tuple[str, Q]) -> type[SimpleListFilter]:
    """A list's filter. Each choice has its label and the rows that it keeps."""

    class ChoiceFilter(SimpleListFilter):
        title = heading
        parameter_name = parameter

        def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
            return [(value, label) for value, (label, _) in choices.items()]

        def queryset(self, request: HttpRequest, rows: QuerySet[Any]) -> QuerySet[Any]:
            chosen = choices.get(self.value() or "")
            return rows.filter(chosen[1]) if chosen else rows

    return ChoiceFilter


def json_block(value: Any) -> SafeString:
    text = json.dumps(value, indent=2, ensure_ascii=False)
    return format_html('<pre class="code">{}</pre>', text)
