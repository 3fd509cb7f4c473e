"""A turn: the member's message goes in, and the reply and its actions come out."""

from datetime import datetime
from typing import Any

from django.core.files import File
from django.utils import timezone
from pydantic import BaseModel

from holistic.accounts.actors import Actor
from holistic.accounts.models import Member
from holistic.errors import Conflict, Invalid, Problem, TooLarge
from holistic.jobs.context import JobContext
from holistic.jobs.models import Job
from holistic.jobs.queue import enqueue
from holistic.jobs.registry import job
from holistic.jobs.uploads import drop_upload
from holistic.llm import media
from holistic.llm.failures import BadReply, ModelFailure
from holistic.llm.gateway import require_model
from holistic.llm.schemas import plain_schema
from holistic.llm.tool_loop import Progress, ToolLoop
from holistic.llm.tools import ToolContext
from holistic.llm.transcript import ToolDeclaration
from memory.character.selection import character_for
from memory.chat.prompt import build_prompt
from memory.chat.response_actions import TurnContext, apply_actions, fetch_news
from memory.chat.response_fields import ResponseFields, TurnResult, read_response
from memory.facts.extraction_job import mark_for_extraction
from memory.messages.editing import add_message
from memory.messages.embeddings import embed_messages
from memory.messages.redaction import fact_values, redact_forgotten_since
from memory.models import Attachment, Turn
from memory.models.messages import MAX_TEXT

MAX_FILE_BYTES = 25 * 1024**2
PICTURE_ONLY = "(sent a picture)"
DELETED = "The member's message was deleted before it was answered."
APOLOGY = "Sorry, I lost my thread before I could answer. Could you ask me again?"

RESPOND: ToolDeclaration = {
    "name": "respond",
    "description": "Give your reply to the member. Set every action that you don't need to null.",
    "parameters": plain_schema(ResponseFields),
}


class TurnRequest(BaseModel):
    message: str | None = None
    """Gone once the turn has begun, since the message is then stored where it can be deleted."""


def start_turn(
    *, actor: Actor, member: Member, message: str, upload: "File[Any] | None" = None
) -> Job:
    require_model()
    message = message.strip()
    if len(message) > MAX_TEXT:
        raise Invalid({"message": f"A message may have at most {MAX_TEXT:,} characters."})
    if upload is not None:
        _check_upload(upload, has_text=bool(message))
    elif not message:
        raise Invalid({"message": "Send a message, or audio or an image as `file`."})
    request = TurnRequest(message=message)
    lane = f"chat:{member.pk}"
    return enqueue(take_turn, request, actor=actor, member=member, lane=lane, upload=upload)


def _check_upload(upload: "File[Any]", *, has_text: bool) -> None:
    if upload.size > MAX_FILE_BYTES:
        raise TooLarge(f"A file in chat may have at most {MAX_FILE_BYTES // 1024**2} MB.")
    upload.seek(0)
    found = media.identify(upload.read(16), upload.name or "")
    if found is None:
        audio = ", ".join(media.AUDIO_TYPES)
        raise Invalid({"file": f"Send an image (png, jpeg, gif, webp) or audio ({audio})."})
    if not (found.is_image or has_text):
        media.require_transcription_model()


def _result_of(turn_job: Job) -> Any:
    return Turn.objects.filter(pk=turn_job.pk).values_list("result", flat=True).first()


@job("memory.chat", queue="chat", result=_result_of)
def take_turn(job_context: JobContext, request: TurnRequest) -> dict[str, Any]:
    """The turn has its job's id, which is how a retry finds what was already done."""
    turn = Turn.objects.filter(pk=job_context.job.pk).first() or _begin(
        job_context, request.message
    )
    if job_context.job.upload_name:
        drop_upload(job_context.job.pk)
    context = ToolContext(job_context.member, timezone.now(), message_id=turn.message_id)
    current = TurnContext(turn, character_for(job_context.member), context)
    known = fact_values(job_context.member)
    try:
        result = _converse(job_context, current, image=_image_of(turn))
    except ModelFailure:
        mark_for_extraction(turn.message)
        with job_context.writing():
            saved = Turn.objects.filter(pk=turn.pk).values_list("progress", flat=True).first()
            calls = Progress.model_validate(saved or {}).uses
            redact_forgotten_since(job_context.member, known, calls)
        raise
    if turn.transcription_error:
        result.warn("user_transcription", Problem(**turn.transcription_error))
    fetch_news(result, current.character)
    with job_context.writing():
        apply_actions(result, current)
        _end(current, result, now=timezone.now())
        redact_forgotten_since(job_context.member, known, result.tool_calls)
        reference = job_context.finish({"turn": turn.pk})
    embed_messages(job_context.member)
    return reference


def _file_of(job_context: JobContext) -> media.Media | None:
    if not job_context.job.upload_name:
        return None
    with job_context.upload() as upload:
        return media.identify(upload.read(), job_context.job.upload_name)


def _image_of(turn: Turn) -> media.Media | None:
    image = turn.attachments.filter(kind=Attachment.Kind.IMAGE).first()
    return media.identify(bytes(image.content), "") if image else None


def _begin(job_context: JobContext, typed: str | None) -> Turn:
    if typed is None:
        raise Conflict(DELETED)
    file = _file_of(job_context)
    heard, unheard = "", None
    if file and not file.is_image:
        try:
            heard = media.transcribe(file)[:MAX_TEXT]
            if not heard:
                raise Invalid({"file": "No speech was found in the audio."}, code="no_speech")
        except Problem as problem:
            if not typed:
                raise
            unheard = {"detail": problem.detail, "code": problem.code}
    with job_context.writing():
        job_context.update(input={})
        now = timezone.now()
        message = add_message(
            member=job_context.member,
            role="user",
            speaker=job_context.member.name,
            text="\n".join(filter(None, [typed, heard]))[:MAX_TEXT] or PICTURE_ONLY,
            sent_at=now,
        )
        turn = Turn.objects.create(
            pk=job_context.job.pk,
            member=job_context.member,
            message=message,
            transcription=heard,
            transcription_error=unheard,
            started_at=now,
        )
        if file:
            kind = Attachment.Kind.IMAGE if file.is_image else Attachment.Kind.AUDIO
            turn.attachments.create(kind=kind, content_type=file.content_type, content=file.content)
    return turn


def _converse(
    job_context: JobContext, current: TurnContext, image: media.Media | None
) -> TurnResult:
    turn = current.turn
    loop = ToolLoop(
        context=current.tool_context,
        purpose="chat",
        final_tool=RESPOND,
        text_field="text_response",
        progress=Progress.model_validate(turn.progress),
        writing=job_context.writing,
        save=lambda progress: _update(turn, progress=progress.model_dump(mode="json")),
    )
    prompt = build_prompt(
        character=current.character, message=turn.message, image=image, now=current.tool_context.now
    )
    try:
        fields = loop.run(prompt)
        result = read_response(fields["text_response"].strip()[:MAX_TEXT], fields)
    except BadReply as bad:
        if not loop.progress.steps:
            raise
        # Tools may have changed things, and the caller must hear of that.
        result = TurnResult(text_response=APOLOGY)
        result.warn("text_response", bad)
    result.tool_calls = loop.progress.uses
    return result


def _end(current: TurnContext, result: TurnResult, *, now: datetime) -> None:
    reply = add_message(
        member=current.tool_context.member,
        role="assistant",
        speaker=current.character.name,
        text=result.text_response,
        sent_at=now,
    )
    _update(current.turn, reply=reply, result=result.model_dump(mode="json"), progress={})
    mark_for_extraction(current.turn.message)


def _update(turn: Turn, **fields: Any) -> None:
    if not Turn.objects.filter(pk=turn.pk).update(**fields):
        raise Conflict(DELETED)
