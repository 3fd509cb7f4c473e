"""A member's conversation as staff read it, and recall search over it."""

import json
from collections import defaultdict
from datetime import datetime
from typing import Any

from django.db.models import Q
from django.http import HttpRequest

from holistic.accounts.models import Member
from holistic.staff.paging import paged
from holistic.staff.panels import MEMBER
from holistic.staff.views import searched
from memory.models import Attachment, Message, Turn
from memory.recall.search import recall

SHOWN = 20
HITS = 6


def calls_of(turn: Turn) -> list[dict[str, Any]]:
    """A turn that failed may still have used tools."""
    return list(turn.result["tool_calls"] if turn.result else turn.progress.get("uses", []))


@MEMBER.add("memory/conversation.html", permission="memory.view_message", order=40)
def conversation(request: HttpRequest, member: Member, now: datetime) -> dict[str, Any]:
    """The newest messages first. `?message=ID` opens the page that has that one."""
    messages = member.messages.select_related("turn", "reply_to_turn").defer("embedding")
    default = _newer_than(member, request.GET.get("message", "")) // SHOWN + 1
    rows = messages.order_by("-sent_at", "-pk")
    page = paged(request, rows, name="conversation", size=SHOWN, default=default)
    if not request.user.has_perm("memory.view_turn"):
        return {"page": page, "lines": [{"message": message} for message in page.rows]}
    files = _files(page.rows)
    return {"page": page, "lines": [_line(message, files[message.pk]) for message in page.rows]}


@MEMBER.add("memory/recall.html", permission="memory.view_message", order=41)
def search(request: HttpRequest, member: Member, now: datetime) -> dict[str, Any]:
    words = searched(request)
    found = recall(member=member, query=words, now=now, limit=HITS) if words else None
    return {"words": words, "found": found}


def _newer_than(member: Member, pk: str) -> int:
    wanted = member.messages.filter(pk=pk).first() if pk.isdecimal() and len(pk) < 19 else None
    if wanted is None:
        return 0
    newer = Q(sent_at__gt=wanted.sent_at) | Q(sent_at=wanted.sent_at, pk__gt=wanted.pk)
    return member.messages.filter(newer).count()


def _files(messages: list[Message]) -> dict[int, list[dict[str, Any]]]:
    """Each message's files. A selfie belongs to the reply, and others to the member's message."""
    files = defaultdict(list)
    rows = Attachment.objects.filter(Q(turn__message__in=messages) | Q(turn__reply__in=messages))
    for row in rows.values("pk", "kind", "turn__message", "turn__reply"):
        owner = (
            row["turn__reply"] if row["kind"] == Attachment.Kind.SELFIE else row["turn__message"]
        )
        files[owner].append(dict(row))
    return files


def _line(message: Message, files: list[dict[str, Any]]) -> dict[str, Any]:
    turn: Turn | None = getattr(message, "reply_to_turn", None) or getattr(message, "turn", None)
    line = {"message": message, "files": files}
    if turn is None or turn.reply_id not in (None, message.pk):
        return line
    calls = [
        call | {"arguments": json.dumps(call["arguments"], indent=2, ensure_ascii=False)}
        for call in calls_of(turn)
    ]
    return line | {"calls": calls, "result": turn.result, "unanswered": turn.reply_id is None}
