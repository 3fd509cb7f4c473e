"""Storing the two ends of a turn. Call each function in a transaction."""

from datetime import datetime
from typing import Any
from uuid import UUID

from holistic.accounts.models import Member
from holistic.errors import Conflict, Problem
from holistic.llm.media import Media
from memory.chat.response_fields import TurnResult
from memory.facts.extraction_job import mark_for_extraction
from memory.messages.editing import add_message
from memory.models import Attachment, Turn
from memory.models.messages import MAX_TEXT

PICTURE_ONLY = "(sent a picture)"
DELETED = "The member's message was deleted before it was answered."


def open_turn(
    *,
    pk: UUID,
    member: Member,
    typed: str,
    file: Media | None,
    now: datetime,
    heard: str = "",
    unheard: Problem | None = None,
) -> Turn:
    text = "\n".join(filter(None, [typed, heard]))[:MAX_TEXT] or PICTURE_ONLY
    turn = Turn.objects.create(
        pk=pk,
        member=member,
        message=add_message(
            member=member, role="user", speaker=member.name, text=text, sent_at=now
        ),
        transcription=heard,
        transcription_error=unheard and {"detail": unheard.detail, "code": unheard.code},
        started_at=now,
    )
    if file:
        kind = Attachment.Kind.IMAGE if file.is_image else Attachment.Kind.AUDIO
        turn.attachments.create(kind=kind, content_type=file.content_type, content=file.content)
    return turn


def close_turn(turn: Turn, result: TurnResult, *, speaker: str, now: datetime) -> None:
    reply = add_message(
        member=turn.member,
        role="assistant",
        speaker=speaker,
        text=result.text_response,
        sent_at=now,
    )
    stored = result.model_dump(mode="json", exclude={"changes"})
    update_turn(turn, reply=reply, result=stored, progress={})
    mark_for_extraction(turn.message)


def update_turn(turn: Turn, **fields: Any) -> None:
    if not Turn.objects.filter(pk=turn.pk).update(**fields):
        raise Conflict(DELETED)
