from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Q
from django.http import HttpRequest
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget, UnfoldBooleanWidget

from holistic.staff.pages import EditAdmin, choice_filter
from routines.admin.phrase_lists import PhraseListField
from routines.catalog.ingredients import unknown_ingredients, unlisted_foods
from routines.common.choices import Effort, Goal, PartOfDay, TaskType, choices
from routines.constraints.limits import Strain
from routines.constraints.queries import current_table
from routines.models import Activity, Archetype

UNKNOWN = Q(ingredients__isnull=True) | Q(strains__isnull=True)


def _archetype_choices() -> list[tuple[str, str]]:
    return list(Archetype.objects.values_list("name", "name"))


def _ticks(options: Any, help_text: str, *, required: bool = False) -> forms.Field:
    return forms.MultipleChoiceField(
        choices=options,
        required=required,
        widget=UnfoldAdminCheckboxSelectMultipleWidget,
        help_text=help_text,
    )


class ActivityForm(forms.ModelForm[Activity]):
    parts_of_day = _ticks(
        choices(PartOfDay),
        "Of the member's own day: before lunch, between the meals, from dinner on.",
        required=True,
    )
    archetypes = _ticks(_archetype_choices, "Tick none if it suits everyone.")
    goals = _ticks(choices(Goal), "What it helps with.")
    topics = PhraseListField(
        required=False, rows=1, help_text="What a member may like or dislike, such as yoga."
    )
    ingredients = PhraseListField(
        required=False,
        rows=2,
        help_text="All that is eaten or drunk but water, with oils and what sauces are made of.",
    )
    strains = _ticks(choices(Strain), "All that it asks of the body, whatever its type.")
    is_listed = forms.BooleanField(
        label="The ingredients and strains are complete",
        required=False,
        widget=UnfoldBooleanWidget,
        help_text="Until they are, it is never suggested to a member who has a limit.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["is_listed"] = self.instance.is_listed

    def clean(self) -> dict[str, Any]:
        super().clean()
        data = self.cleaned_data
        if data.get("task_type") == TaskType.EXERCISE and data.get("effort") == Effort.NONE:
            self.add_error("effort", "Exercise takes at least light effort.")
        if data.get("is_listed"):
            if data.get("task_type") == TaskType.NUTRITION and data.get("ingredients") == []:
                self.add_error("ingredients", "List what is in this dish or drink.")
        elif data.get("ingredients") or data.get("strains"):
            self.add_error("is_listed", "Finish both lists and tick this, or leave both empty.")
        else:
            data["ingredients"] = data["strains"] = None
        return data


BY_LISTS = choice_filter(
    "ingredients and strains", "listed", no=("Missing", UNKNOWN), yes=("Complete", ~UNKNOWN)
)


@admin.register(Activity)
class ActivityAdmin(EditAdmin):
    form = ActivityForm
    list_display = ["title", "role", "minutes", "effort", "suits", "lists", "is_active"]
    list_filter = [BY_LISTS, "task_type", "role", "effort", "days", "is_active"]
    search_fields = ["title", "description", "ingredients", "strains", "topics", "archetypes"]
    fieldsets = [
        (None, {"fields": ["title", "slug", "description", ("task_type", "minutes"), "is_active"]}),
        (
            "What limits are checked against",
            {"fields": ["effort", "ingredients", "strains", "is_listed"]},
        ),
        (
            "When it is planned",
            {
                "fields": [
                    "role",
                    ("hours", "days"),
                    "parts_of_day",
                    ("is_demanding", "is_portable"),
                    ("is_habit", "grows_to"),
                ]
            },
        ),
        ("For whom", {"fields": ["goals", "topics", "archetypes"]}),
    ]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["slug"] if obj else []

    def get_prepopulated_fields(self, request: HttpRequest, obj: Any = None) -> dict[str, Any]:
        return {} if obj else {"slug": ["title"]}

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: Any) -> None:
        super().save_model(request, obj, form, change)
        if not obj.is_listed:
            return
        table = current_table()
        if unlisted := unlisted_foods(f"{obj.title}\n{obj.description}", obj.ingredients, table):
            messages.warning(
                request, f"Check the ingredients. They do not cover: {', '.join(unlisted)}."
            )
        if unknown := unknown_ingredients(obj.ingredients, table):
            messages.warning(
                request,
                f"No member with a limit on food gets this until Terms has: {', '.join(unknown)}.",
            )

    @admin.display(description="Archetypes")
    def suits(self, activity: Activity) -> str:
        return ", ".join(activity.archetypes) or "All"

    @admin.display(description="Ingredients and strains", boolean=True)
    def lists(self, activity: Activity) -> bool:
        return activity.is_listed
