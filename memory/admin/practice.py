"""The page where staff try a character. Each talks as their own practice member."""

from contextlib import nullcontext
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from pydantic import BaseModel

from holistic.accounts.actors import Actor
from holistic.accounts.members import lock_member
from holistic.accounts.practice_members import (
    ensure_practice_member,
    erase_practice_member,
    find_practice_member,
)
from holistic.errors import Invalid
from holistic.jobs.uploads import stored
from holistic.llm.gateway import configured
from holistic.safety.screen.screening import screen
from holistic.staff.views import staff_page, staff_path, submitted
from memory.admin.conversation import conversation
from memory.character.selection import assign_character, character_for, default_character
from memory.chat.starting import MAX_FILE_BYTES, start_turn
from memory.facts.editing import current_facts
from memory.models import Character, Turn

MAY_CHAT = ["memory.add_turn"]


class PracticeMessage(BaseModel):
    message: str = ""
    character: int | None = None


def _page(request: HttpRequest) -> HttpResponse:
    member, now = find_practice_member(request.user.pk), timezone.now()
    context: dict[str, Any] = {
        "member": member,
        "has_model": configured("chat"),
        "character": character_for(member) if member else default_character(),
        "characters": Character.objects.order_by("name"),
        "cells": [None] * 9,
    }
    if member:
        context |= conversation(request, member, now)
        context |= {"facts": current_facts(member), **_pictures(member.turn_set.all())}
    return staff_page(request, "memory/practice.html", "Try the character", context)


def _pictures(turns: QuerySet[Turn]) -> dict[str, Any]:
    """The board and the whiteboard as the latest turns to touch them left them."""
    latest = turns.order_by("-started_at")
    played = latest.filter(result__board__has_key="cells").first()
    drawn = latest.filter(result__whiteboard_action__type="draw").first()
    board = played.result["board"] if played and played.result else {}
    drawing = drawn.result["whiteboard_action"] if drawn and drawn.result else {}
    return {**board, "shapes": drawing.get("draw_shapes")}


def _say(request: HttpRequest) -> JsonResponse:
    said, file = submitted(request, PracticeMessage), request.FILES.get("file")
    screened = screen(said.message)
    with nullcontext() if file is None else stored(file) as upload, transaction.atomic():
        member = ensure_practice_member(request.user.pk)
        lock_member(member)
        if said.character is not None:
            character = Character.objects.filter(pk=said.character).first()
            if character is None:
                raise Invalid({"character": "This character was deleted."})
            assign_character(member=member, character=character)
        actor = Actor.staff(request)
        job = start_turn(actor=actor, member=member, said=screened, upload=upload)
    return JsonResponse({"job": job.pk})


def _start_again(request: HttpRequest) -> JsonResponse:
    erase_practice_member(request.user.pk)
    return JsonResponse({"message": "The practice chat is erased."})


urlpatterns = [
    staff_path("practice/", _page, name="memory_practice", get=MAY_CHAT),
    staff_path(
        "practice/say/",
        _say,
        name="memory_practice_say",
        post=MAY_CHAT,
        max_file_bytes=MAX_FILE_BYTES,
    ),
    staff_path("practice/erase/", _start_again, name="memory_practice_erase", post=MAY_CHAT),
]
