from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest

from holistic.staff.pages import DeletesEach
from routines.admin.local_time_fields import LocalTimesForm, local_text
from routines.models import Sleep
from routines.sleep.editing import add_sleep, delete_sleep
from routines.sleep.merge_records import sleep_span


class SleepForm(LocalTimesForm):
    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if not self.errors:
            try:
                sleep_span(data["start"], data["end"], data["member"].zone)
            except ValueError as error:
                raise forms.ValidationError({"end": str(error)}) from None
        return data


@admin.register(Sleep)
class SleepAdmin(DeletesEach):
    """Sleeps merge as they are added, so one is corrected by adding it again."""

    form = SleepForm
    list_display = ["day", "member", "fell_asleep", "woke", "is_nap", "score", "source"]
    list_filter = ["is_nap", "source"]
    list_select_related = ["member"]
    search_fields = ["member__user_id", "member__name"]
    autocomplete_fields = ["member"]
    ordering = ["-starts_at"]

    def get_fields(self, request: HttpRequest, obj: Sleep | None = None) -> list[str]:
        if obj is None:
            return ["member", "start", "end", "score"]
        return ["member", "fell_asleep", "woke", "is_nap", "minutes_asleep", "score", "source"]

    def has_change_permission(self, request: HttpRequest, obj: Sleep | None = None) -> bool:
        return False

    @admin.display(ordering="starts_at")
    def fell_asleep(self, sleep: Sleep) -> str:
        return local_text(sleep.starts_at, sleep.member)

    @admin.display(ordering="ends_at")
    def woke(self, sleep: Sleep) -> str:
        return local_text(sleep.ends_at, sleep.member)

    def save_model(self, request: HttpRequest, obj: Sleep, form: Any, change: bool) -> None:
        obj.pk = add_sleep(**form.cleaned_data).pk
        obj.refresh_from_db()

    def delete_model(self, request: HttpRequest, obj: Sleep) -> None:
        delete_sleep(sleep=obj)
