from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

from holistic.staff.pages import EditAdmin
from routines.admin.phrase_lists import PhraseListField
from routines.common.choices import PartOfDay, choices
from routines.models import Activity, Archetype


def _archetype_choices() -> list[tuple[str, str]]:
    return list(Archetype.objects.values_list("name", "name"))


class ActivityForm(forms.ModelForm[Activity]):
    parts_of_day = forms.MultipleChoiceField(
        choices=choices(PartOfDay),
        widget=UnfoldAdminCheckboxSelectMultipleWidget,
        help_text="Of the member's own day: before lunch, between the meals, from dinner on.",
    )
    archetypes = forms.MultipleChoiceField(
        choices=_archetype_choices,
        required=False,
        widget=UnfoldAdminCheckboxSelectMultipleWidget,
        help_text="Tick none if it suits everyone.",
    )
    tags = PhraseListField(
        label="Contains or strains",
        required=False,
        rows=1,
        help_text="Tags that term groups look for, such as dairy, tree nut or knee.",
    )


@admin.register(Activity)
class ActivityAdmin(EditAdmin):
    form = ActivityForm
    list_display = ["title", "task_type", "role", "minutes", "effort", "suits", "is_active"]
    list_filter = ["task_type", "role", "effort", "is_active"]
    search_fields = ["title", "description", "tags", "archetypes"]
    fieldsets = [
        (None, {"fields": ["title", "slug", "description", ("task_type", "minutes"), "is_active"]}),
        ("When it is planned", {"fields": ["role", "effort", "hours", "parts_of_day"]}),
        ("For whom", {"fields": ["archetypes", "tags"]}),
    ]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["slug"] if obj else []

    def get_prepopulated_fields(self, request: HttpRequest, obj: Any = None) -> dict[str, Any]:
        return {} if obj else {"slug": ["title"]}

    @admin.display(description="Archetypes")
    def suits(self, activity: Activity) -> str:
        return ", ".join(activity.archetypes) or "All"
