from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.forms import BaseInlineFormSet
from django.http import HttpRequest
from unfold.admin import TabularInline

from holistic.staff.pages import EditAdmin
from memory.character.selection import default_character, make_default
from memory.models import (
    AlmostMoment,
    AppLink,
    Character,
    CharacterFact,
    NewsFeed,
    Person,
    VideoAction,
)


class Tab(TabularInline):
    extra = 0
    tab = True
    hide_title = True


class ProfileFormSet(BaseInlineFormSet[Any, Any, Any]):
    def clean(self) -> None:
        # Django checks no constraint that involves a field outside the form, as `member` is.
        super().clean()
        kept = [form for form in self.forms if not form.cleaned_data.get("DELETE")]
        keys = [form.instance.key for form in kept]
        for form in kept:
            if form.instance.key and form.has_changed() and keys.count(form.instance.key) > 1:
                form.add_error("key", "The profile already has this key.")


class ProfileInline(Tab):
    model = CharacterFact
    formset = ProfileFormSet
    fields = ["category", "key", "value"]
    verbose_name = "profile fact"
    verbose_name_plural = "profile"

    def get_queryset(self, request: HttpRequest) -> QuerySet[CharacterFact]:
        return CharacterFact.objects.filter(member=None).order_by("key")


class PersonInline(Tab):
    model = Person


class VideoActionInline(Tab):
    model = VideoAction


class AppLinkInline(Tab):
    model = AppLink


class NewsFeedInline(Tab):
    model = NewsFeed


class AlmostMomentInline(Tab):
    model = AlmostMoment


@admin.register(Character)
class CharacterAdmin(EditAdmin):
    list_display = ["name", "is_default"]
    search_fields = ["name"]
    actions = ["make_default"]
    inlines = [
        ProfileInline,
        PersonInline,
        VideoActionInline,
        AppLinkInline,
        NewsFeedInline,
        AlmostMomentInline,
    ]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        # Staff can edit the coach before anyone has talked to it.
        default_character()
        return super().changelist_view(request, extra_context)

    def get_readonly_fields(self, request: HttpRequest, obj: Character | None = None) -> list[str]:
        return ["is_default"] if obj and obj.is_default else []

    def has_delete_permission(self, request: HttpRequest, obj: Character | None = None) -> bool:
        return not (obj and obj.is_default) and super().has_delete_permission(request, obj)

    @admin.action(description="Make the default", permissions=["change"])
    def make_default(self, request: HttpRequest, queryset: QuerySet[Character]) -> None:
        if len(queryset) == 1:
            make_default(queryset[0])
            self.message_user(request, f"{queryset[0]} is now the default character.")
        else:
            self.message_user(request, "Choose one character.", messages.ERROR)
