from typing import Any

from django import forms
from django.contrib import admin
from django.db import transaction
from django.db.models import Q
from django.http import HttpRequest
from django.urls import URLPattern, reverse
from django.utils import timezone
from django.utils.html import format_html, format_html_join

from holistic.errors import Problem
from holistic.staff.pages import DeletesEach, EditAdmin, choice_filter
from memory.admin import fact_panel
from memory.facts.editing import correct_fact, forget_fact, store_fact
from memory.models import Fact
from memory.models.facts import EXPLAINED_CATEGORIES


def _write(fact: Fact) -> Fact:
    fields: dict[str, Any] = {"category": fact.category, "key": fact.key, "value": fact.value}
    if fact.pk:
        return correct_fact(fact=fact, now=timezone.now(), by_staff=True, **fields)
    return store_fact(member=fact.member, now=timezone.now(), mode="add", by_staff=True, **fields)


class FactForm(forms.ModelForm[Fact]):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if isinstance(category := self.fields.get("category"), forms.ChoiceField):
            category.choices, category.help_text = [("", "Choose"), *EXPLAINED_CATEGORIES], ""

    def clean(self) -> None:
        """Try the change and undo it, so that a refusal shows on the form."""
        super().clean()
        if self.errors:
            return
        fact = Fact(pk=self.instance.pk, member_id=self.instance.member_id)
        for name, value in self.cleaned_data.items():
            setattr(fact, name, value)
        try:
            with transaction.atomic():
                _write(fact)
                transaction.set_rollback(True)
        except Problem as problem:
            raise forms.ValidationError(getattr(problem, "errors", problem.detail)) from None


BY_STANDING = choice_filter(
    "standing",
    "standing",
    current=("Current", Q(replaced_at=None)),
    replaced=("Replaced", ~Q(replaced_at=None)),
)


@admin.register(Fact)
class FactAdmin(DeletesEach, EditAdmin):
    form = FactForm
    list_display = ["key", "value", "category", "member", "stated_at", "is_current"]
    list_select_related = ["member"]
    list_filter = [BY_STANDING, "category"]
    search_fields = ["key", "value", "=member__user_id", "member__name"]
    autocomplete_fields = ["member"]
    ordering = ["-id"]

    def get_urls(self) -> list[URLPattern]:
        return [*fact_panel.urlpatterns, *super().get_urls()]

    def get_fields(self, request: HttpRequest, obj: Fact | None = None) -> list[Any]:
        about = ["stated_at", "learned_from", "earlier_values"] if obj else []
        return ["member", "category", "key", "value", *about]

    def get_readonly_fields(self, request: HttpRequest, obj: Fact | None = None) -> list[str]:
        return ["member", "stated_at", "learned_from", "earlier_values"] if obj else []

    def has_change_permission(self, request: HttpRequest, obj: Fact | None = None) -> bool:
        return super().has_change_permission(request, obj) and not (obj and obj.replaced_at)

    @admin.display(description="Current", boolean=True)
    def is_current(self, fact: Fact) -> bool:
        return fact.replaced_at is None

    @admin.display(description="Source message")
    def learned_from(self, fact: Fact) -> str:
        if fact.source is None:
            return "None"
        address = reverse("admin:memory_message_change", args=[fact.source_id])
        link = '<a class="text-primary-600" href="{}">{}</a>'
        return format_html(link, address, fact.source.excerpt)

    @admin.display(description="Earlier values")
    def earlier_values(self, fact: Fact) -> str:
        rows = fact.history.order_by("-replaced_at").values_list(
            "value", "stated_at", "replaced_at"
        )
        lines = ((value, start.date(), end and end.date()) for value, start, end in rows)
        return format_html_join("", "<div>{} ({} to {})</div>", lines) or "None"

    def save_model(self, request: HttpRequest, obj: Fact, form: Any, change: bool) -> None:
        obj.pk = _write(obj).pk

    def delete_model(self, request: HttpRequest, obj: Fact) -> None:
        forget_fact(fact=obj, now=timezone.now(), by_staff=True)
