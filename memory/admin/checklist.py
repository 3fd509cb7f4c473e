from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from holistic.staff.pages import EditAdmin
from memory.chat.checklist import complete_item
from memory.models import ChecklistItem


@admin.register(ChecklistItem)
class ChecklistItemAdmin(EditAdmin):
    list_display = ["text", "member", "priority", "completed_at"]
    list_select_related = ["member"]
    list_filter = ["priority", ("completed_at", admin.EmptyFieldListFilter)]
    search_fields = ["text", "member__user_id"]
    autocomplete_fields = ["member"]
    ordering = ["-id"]
    actions = ["complete"]

    @admin.action(description="Mark as completed", permissions=["change"])
    def complete(self, request: HttpRequest, queryset: QuerySet[ChecklistItem]) -> None:
        for item in queryset:
            complete_item(item, now=timezone.now())
