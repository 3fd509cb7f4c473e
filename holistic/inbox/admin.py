"""A member's messages on their page, and the unread ones on Home."""

from datetime import datetime
from typing import Any

from django.db.models import Count, Max, Min
from django.http import HttpRequest, JsonResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from pydantic import BaseModel, Field

from holistic.accounts.actors import Actor
from holistic.accounts.models import Member
from holistic.accounts.practice_members import is_practice
from holistic.inbox import messages
from holistic.inbox.models import InboxMessage, Sender
from holistic.staff.access_log import note_shown
from holistic.staff.paging import paged
from holistic.staff.panels import HOME, MEMBER, MEMBER_URLS
from holistic.staff.reach import reachable
from holistic.staff.views import staff_path, submitted

VIEW, ADD, CHANGE, DELETE = (f"inbox.{a}_inboxmessage" for a in ("view", "add", "change", "delete"))


@HOME.add("inbox/unread.html", permission=VIEW, order=2)
def unread(request: HttpRequest, now: datetime) -> dict[str, Any]:
    """Whoever has waited longest comes first, with their latest words."""
    waiting = reachable(request, InboxMessage.objects.unread_from(Sender.MEMBER)).values("member")
    threads = waiting.annotate(count=Count("pk"), first=Min("pk"), latest=Max("pk"))
    page = paged(request, threads.order_by("first"), name="unread", size=6)
    latest = InboxMessage.objects.select_related("member").in_bulk(t["latest"] for t in page.rows)
    note_shown(request, latest.values())
    shown = [(latest[t["latest"]], t["count"]) for t in page.rows if t["latest"] in latest]
    return {"page": page, "shown": shown}


@MEMBER.add("inbox/panel.html", permission=VIEW, order=13)
def conversation(request: HttpRequest, member: Member, now: datetime) -> dict[str, Any] | None:
    if is_practice(member):
        return None
    rows = InboxMessage.objects.filter(member=member)
    return {
        "page": paged(request, rows.order_by("-pk"), name="inbox", size=20),
        "unread": rows.unread_from(Sender.MEMBER).count(),
        "longest": messages.MAX_TEXT,
    }


class Seen(BaseModel):
    up_to: int = Field(0, ge=0, lt=2**63)


class MessageForm(Seen):
    text: messages.MessageText


def _send(request: HttpRequest, member_id: int) -> JsonResponse:
    """To answer is to have read what was on the page."""
    member, form = get_object_or_404(Member, pk=member_id), submitted(request, MessageForm)
    now = timezone.now()
    messages.send_message(actor=Actor.staff(request), member=member, text=form.text, now=now)
    messages.mark_read(member=member, reader=Sender.COACH, up_to=form.up_to, now=now)
    return JsonResponse({"message": "Sent."})


def _read(request: HttpRequest, member_id: int) -> JsonResponse:
    member, form = get_object_or_404(Member, pk=member_id), submitted(request, Seen)
    messages.mark_read(member=member, reader=Sender.COACH, up_to=form.up_to, now=timezone.now())
    return JsonResponse({"message": "Marked as read."})


def _save(request: HttpRequest, member_id: int, pk: int) -> JsonResponse:
    message = get_object_or_404(InboxMessage, member=member_id, pk=pk)
    text, actor = submitted(request, MessageForm).text, Actor.staff(request)
    messages.change_message(actor=actor, message=message, text=text, now=timezone.now())
    return JsonResponse({"message": "Saved. They will see that it was edited."})


def _remove(request: HttpRequest, member_id: int, pk: int) -> JsonResponse:
    message = get_object_or_404(InboxMessage, member=member_id, pk=pk)
    messages.delete_message(actor=Actor.staff(request), message=message)
    return JsonResponse({"message": "Deleted, for them too."})


MEMBER_URLS.extend(
    staff_path(f"<int:member_id>/inbox/{route}", view, name=f"inbox_{name}", post=[VIEW, needs])
    for route, view, name, needs in (
        ("", _send, "send", ADD),
        ("read/", _read, "read", CHANGE),
        ("<int:pk>/", _save, "save", CHANGE),
        ("<int:pk>/remove/", _remove, "remove", DELETE),
    )
)
