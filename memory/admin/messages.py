from django.contrib import admin
from django.http import HttpRequest

from holistic.staff.pages import DeletesEach, ReadOnlyAdmin
from memory.messages.editing import delete_message
from memory.models import Message


@admin.register(Message)
class MessageAdmin(DeletesEach, ReadOnlyAdmin):
    list_display = ["said", "member", "speaker", "role", "conversation", "sent_at"]
    list_select_related = ["member"]
    list_filter = ["role", "sent_at"]
    search_fields = ["text", "=member__user_id", "member__name"]
    ordering = ["-id"]
    show_full_result_count = False
    fields = ["text", "member", "speaker", "role", "sent_at", "conversation", "external_id"]

    @admin.display(description="Text")
    def said(self, message: Message) -> str:
        return message.excerpt

    def delete_model(self, request: HttpRequest, obj: Message) -> None:
        delete_message(message=obj)
