"""What characters have said about themselves, for staff to correct or share."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from unfold.admin import TabularInline

from holistic.staff.pages import EditAdmin, choice_filter
from memory.character.backstory import promote
from memory.models import (
    Arc,
    ArcEvent,
    CharacterFact,
    Relationship,
    RelationshipEvent,
    Story,
    Telling,
)
from memory.models.backstory import Backstory

BY_AUDIENCE = choice_filter(
    "who knows it",
    "audience",
    everyone=("Everyone", Q(member=None)),
    one=("One member", ~Q(member=None)),
)


class BackstoryAdmin(EditAdmin):
    actions = ["promote"]
    autocomplete_fields = ["member"]
    list_select_related = ["character", "member"]
    list_filter: Any = [BY_AUDIENCE, "character"]
    ordering = ["-updated_at"]

    @admin.display(description="known to", ordering="member__user_id")
    def known_to(self, row: Backstory) -> str:
        return str(row.member or "Everyone")

    @admin.action(description="Promote: share with every member", permissions=["change"])
    def promote(self, request: HttpRequest, queryset: QuerySet[Backstory]) -> None:
        rows = list(queryset.exclude(member=None))
        for row in rows:
            if promote(row):
                warning = f"“{row.key}” replaced what every member knew under that key."
                self.message_user(request, warning, messages.WARNING)
            self.log_change(request, row, "Shared with every member.")
        self.message_user(request, f"Shared with every member: {len(rows)}.")


@admin.register(CharacterFact)
class CharacterFactAdmin(BackstoryAdmin):
    list_display = ["key", "value", "category", "character", "known_to"]
    list_filter = [*BackstoryAdmin.list_filter, "category"]
    search_fields = ["key", "value", "member__user_id"]


class ArcEventInline(TabularInline):
    model = ArcEvent
    extra = 0
    hide_title = True


@admin.register(Arc)
class ArcAdmin(BackstoryAdmin):
    list_display = ["title", "status", "character", "known_to", "updated_at"]
    list_filter = [*BackstoryAdmin.list_filter, "status"]
    search_fields = ["key", "title", "member__user_id"]
    inlines = [ArcEventInline]


class TellingInline(TabularInline):
    model = Telling
    extra = 0
    hide_title = True
    per_page = 20
    fields = readonly_fields = ["member", "told_at"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Telling]:
        return Telling.objects.select_related("member")

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(Story)
class StoryAdmin(BackstoryAdmin):
    list_display = ["title", "key", "character", "known_to"]
    search_fields = ["key", "title", "summary", "member__user_id"]
    inlines = [TellingInline]


class RelationshipEventInline(TabularInline):
    model = RelationshipEvent
    extra = 0
    hide_title = True


@admin.register(Relationship)
class RelationshipAdmin(EditAdmin):
    list_display = ["person_key", "member", "status", "warmth", "trust", "familiarity"]
    list_select_related = ["member"]
    list_filter = ["character"]
    search_fields = ["person_key", "member__user_id"]
    readonly_fields = ["character", "member", "person_key", "mentions"]
    ordering = ["-updated_at"]
    inlines = [RelationshipEventInline]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False
