"""Turns as they happened, for staff to read."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.defaultfilters import truncatechars
from django.urls import URLPattern, reverse
from django.utils.html import format_html, format_html_join

from holistic.staff.pages import EditAdmin, ReadOnlyAdmin, json_block
from holistic.staff.views import staff_path
from memory.admin import practice
from memory.admin.conversation import calls_of
from memory.chat.response_fields import changes_in
from memory.models import AlmostMomentUse, Attachment, Chat, Turn


@admin.register(Chat)
class ChatAdmin(EditAdmin):
    list_display = ["member", "character", "moved_at"]
    list_select_related = ["member", "character"]
    search_fields = ["member__user_id", "member__name"]
    autocomplete_fields = ["member"]
    fields = ["member", "character", "game"]
    readonly_fields = ["game"]

    def get_urls(self) -> list[URLPattern]:
        return [*practice.urlpatterns, *super().get_urls()]

    @admin.display(description="tic-tac-toe")
    def game(self, chat: Chat) -> str:
        rows = (" ".join(chat.board[start : start + 3]) for start in (0, 3, 6))
        return format_html("<pre>{}</pre>", "\n".join(rows))


@admin.register(Turn)
class TurnAdmin(ReadOnlyAdmin):
    list_display = ["started_at", "member", "said", "answered", "tools"]
    search_fields = ["member__user_id", "message__text", "reply__text"]
    ordering = ["-started_at"]
    fields = ["member", "started_at", "message_text", "reply_text", "changes"]
    fields += ["files", "calls", "outcome"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Turn]:
        return Turn.objects.select_related("member", "message", "reply")

    def get_urls(self) -> list[URLPattern]:
        file = staff_path(
            "files/<uuid:pk>",
            self.attachment,
            name="memory_attachment",
            get=["memory.view_turn"],
            of=Attachment,
        )
        return [file, *super().get_urls()]

    def attachment(self, request: HttpRequest, pk: Any) -> HttpResponse:
        file = get_object_or_404(Attachment, pk=pk)
        return HttpResponse(bytes(file.content), content_type=file.content_type)

    def said(self, turn: Turn) -> str:
        return truncatechars(turn.message.text, 70)

    def answered(self, turn: Turn) -> str:
        return truncatechars(self.reply_text(turn), 70)

    def tools(self, turn: Turn) -> str:
        return ", ".join(dict.fromkeys(call["name"][:40] for call in calls_of(turn)))

    @admin.display(description="message")
    def message_text(self, turn: Turn) -> str:
        return turn.message.text

    @admin.display(description="reply")
    def reply_text(self, turn: Turn) -> str:
        return turn.reply.text if turn.reply else "(no reply)"

    def changes(self, turn: Turn) -> str:
        summaries = ([change["summary"]] for change in changes_in(calls_of(turn)))
        return format_html_join("", "<p>{}</p>", summaries) or "Nothing was changed."

    def files(self, turn: Turn) -> str:
        links = (
            (reverse("admin:memory_attachment", args=[file.pk]), file)
            for file in turn.attachments.defer("content")
        )
        return format_html_join(", ", '<a class="text-primary-600" href="{}">{}</a>', links) or "-"

    @admin.display(description="tool calls")
    def calls(self, turn: Turn) -> str:
        return json_block(calls_of(turn)) if calls_of(turn) else "-"

    @admin.display(description="actions and warnings")
    def outcome(self, turn: Turn) -> str:
        fields = {
            name: value
            for name, value in (turn.result or {}).items()
            if value not in (None, []) and name not in ("text_response", "tool_calls")
        }
        return json_block(fields) if fields else "-"


@admin.register(AlmostMomentUse)
class AlmostMomentUseAdmin(ReadOnlyAdmin):
    list_display = ["used_at", "member", "feeling_id", "stage", "expression", "reported"]
    list_select_related = ["member"]
    search_fields = ["member__user_id", "expression"]
    ordering = ["-used_at"]
