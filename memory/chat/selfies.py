"""Pictures of the character, drawn after the reply has gone out."""

from typing import Any
from uuid import UUID

from django.urls import reverse
from pydantic import BaseModel

from holistic.accounts.actors import Actor
from holistic.errors import NotFound
from holistic.jobs.context import JobContext
from holistic.jobs.models import Job
from holistic.jobs.queue import enqueue
from holistic.jobs.registry import job
from holistic.llm.media import draw, require_image_model
from memory.chat.response_fields import SelfieAction
from memory.models import Attachment, Character, Turn


class SelfieRequest(BaseModel):
    turn_id: UUID
    prompt: str


def request_selfie(action: SelfieAction, *, turn: Turn, character: Character, actor: Actor) -> Job:
    require_image_model()
    details = {
        "Appearance": character.appearance,
        "Scene": action.scene,
        "Mood": action.mood,
        "Outfit": action.outfit_hint,
    }
    lines = [f"{label}: {detail}" for label, detail in details.items() if detail]
    prompt = "\n".join([f"A casual selfie of {character.name}, a fictional character.", *lines])
    return enqueue(
        draw_selfie, SelfieRequest(turn_id=turn.pk, prompt=prompt), actor=actor, member=turn.member
    )


@job("memory.selfie", called="Draw a selfie")
def draw_selfie(job_context: JobContext, request: SelfieRequest) -> dict[str, Any]:
    picture = draw(request.prompt)
    with job_context.writing():
        turn = Turn.objects.filter(pk=request.turn_id).first()
        if turn is None:
            raise NotFound("The message that this picture answers was deleted.")
        selfie = turn.attachments.create(
            kind=Attachment.Kind.SELFIE, content_type=picture.content_type, content=picture.content
        )
        url = reverse("attachment", args=[selfie.pk])
        return job_context.finish(
            {"id": str(selfie.pk), "content_type": selfie.content_type, "url": url}
        )
