"""A turn: the member's message goes in, and the reply and its actions come out."""

from dataclasses import replace
from typing import Any

from django.utils import timezone
from pydantic import BaseModel

from holistic.errors import Conflict, Invalid, NotConfigured, Problem
from holistic.jobs.context import JobContext
from holistic.jobs.models import Job
from holistic.jobs.registry import job
from holistic.jobs.uploads import drop_upload
from holistic.llm import media
from holistic.llm.failures import BadReply, ModelFailure
from holistic.llm.gateway import require_model
from holistic.llm.tool_loop import Progress, ToolLoop, uses_schema
from holistic.llm.tools import COMPANION, ToolContext, ToolUse
from holistic.safety.referrals import refer, tie_to_message
from holistic.safety.screen.screening import screen
from memory.character.selection import character_for
from memory.chat.consent import consent_in
from memory.chat.false_claims import fault_of, replace_false_claim
from memory.chat.hints import hints_for
from memory.chat.last_turn import turn_before
from memory.chat.offer import offer_for
from memory.chat.prompt import build_prompt
from memory.chat.response_actions import TurnContext, apply_actions, fetch_news
from memory.chat.response_fields import TurnResult, changes_in, read_response
from memory.chat.safe_replies import IN_CHAT, add_resources, keep_honest, referral_of
from memory.chat.streaming import keep_released, released, releasing, shown_of
from memory.chat.turn_rows import DELETED, close_turn, open_turn, update_turn
from memory.facts.extraction_job import mark_for_extraction
from memory.messages.embeddings import embed_messages
from memory.messages.redaction import fact_values, redact_forgotten_since
from memory.models import Attachment, Turn
from memory.models.messages import MAX_TEXT

APOLOGY = "Sorry, I lost my thread before I could answer. Could you ask me again?"


class TurnRequest(BaseModel):
    message: str | None = None
    """Gone once the turn has begun, since the message is then stored where it can be deleted."""
    referral: int | None = None
    """Set if the screen found a less certain concern in the message."""
    refusal: dict[str, Any] | None = None
    """The limit that a recording came past. The job fails with it, unless a concern is heard."""


def _result_of(turn_job: Job) -> Any:
    result = Turn.objects.filter(pk=turn_job.pk).values_list("result", flat=True).first()
    return result and result | {"changes": changes_in(result["tool_calls"])}


@job("memory.chat", called="Answer a chat message", queue="chat", result=_result_of, shown=shown_of)
def take_turn(job_context: JobContext, request: TurnRequest) -> dict[str, Any]:
    """The turn has its job's id, which is how a retry finds what was already done."""
    turn = Turn.objects.filter(pk=job_context.job.pk).first() or _begin(job_context, request)
    if job_context.job.upload_name:
        drop_upload(job_context.job.pk)
    context = ToolContext(
        job_context.member,
        timezone.now(),
        caller=replace(COMPANION, has_quota=job_context.actor.has_quota),
        message_id=turn.message_id,
        may_erase=consent_in(turn.message),
    )
    current = TurnContext(turn, character_for(job_context.member), context)
    known = fact_values(job_context.member)
    try:
        result = _answer(job_context, current)
    except (ModelFailure, NotConfigured):
        mark_for_extraction(turn.message)
        with job_context.writing():
            redact_forgotten_since(job_context.member, known, _saved_calls(turn))
        raise
    if turn.transcription_error:
        result.warn("user_transcription", Problem(**turn.transcription_error))
    fetch_news(result, current.character)
    with job_context.writing():
        apply_actions(result, current)
        replace_false_claim(result, turn.message)
        add_resources(result, turn.message, timezone.now())
        keep_released(result, job_context)
        close_turn(turn, result, speaker=current.character.name, now=timezone.now())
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


def _begin(job_context: JobContext, request: TurnRequest) -> Turn:
    member, typed = job_context.member, request.message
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
            unheard = problem
    spoken = screen(heard)
    if request.refusal and not spoken.finding:
        job_context.update(input={})
        drop_upload(job_context.job.pk)
        raise Problem(**request.refusal)
    with job_context.writing():
        job_context.update(input={})
        now, pk = timezone.now(), job_context.job.pk
        turn = open_turn(
            pk=pk, member=member, typed=typed, file=file, now=now, heard=heard, unheard=unheard
        )
        if request.referral:
            tie_to_message(request.referral, turn.message_id)
        if spoken.finding:
            refer(member=member, said=spoken, place=IN_CHAT, at=now, message_id=turn.message_id)
    return turn


def _answer(job_context: JobContext, current: TurnContext) -> TurnResult:
    """With a concern it never fails, and may have no text: `add_resources` gives it some."""
    turn, unanswered = current.turn, TurnResult(text_response="")
    referral = referral_of(turn.message)
    if referral and referral.is_clear:
        return unanswered
    try:
        require_model("chat")
        result = _converse(job_context, current, image=_image_of(turn))
    except (ModelFailure, NotConfigured) as failure:
        if referral is None:
            raise
        unanswered.tool_calls = _saved_calls(turn)
        unanswered.warn("text_response", Problem(failure.detail, code="no_model_reply"))
        return unanswered
    keep_honest(result, turn.message)
    return result


def _saved_calls(turn: Turn) -> list[ToolUse]:
    saved = Turn.objects.filter(pk=turn.pk).values_list("progress", flat=True).first()
    return Progress.model_validate(saved or {}).uses


def _converse(
    job_context: JobContext, current: TurnContext, image: media.Media | None
) -> TurnResult:
    turn, offer = current.turn, offer_for(current.character)
    progress = Progress.model_validate(turn.progress)
    # Someone who may be at risk needs a reply, not a push towards a tool.
    if uses_schema() and not turn.progress and referral_of(turn.message) is None:
        last = turn_before(turn.message)
        progress.hints = hints_for(turn.message.text, last, current.tool_context, offer)
    loop = ToolLoop(
        context=current.tool_context,
        purpose="chat",
        message=turn.message.text,
        offer=offer,
        review=lambda fields, uses: fault_of(fields, uses, turn.message),
        lasting=["concern"],
        progress=progress,
        writing=job_context.writing,
        save=lambda progress: update_turn(turn, progress=progress.model_dump(mode="json")),
    )
    prompt = build_prompt(
        character=current.character,
        offer=offer,
        message=turn.message,
        hints=progress.hints,
        image=image,
        now=current.tool_context.now,
    )
    try:
        with releasing(job_context, loop, turn.message):
            fields = loop.run(prompt)
        result = read_response(fields["text_response"].strip()[:MAX_TEXT], fields)
    except ModelFailure as bad:
        # Tools may have changed things, or the member may have read a part. That must be kept.
        has_acted = isinstance(bad, BadReply) and (loop.progress.uses or loop.progress.kept)
        if not (has_acted or released(job_context)):
            raise
        result = read_response(APOLOGY, loop.progress.kept)
        result.warn("text_response", bad)
    result.tool_calls = loop.progress.uses
    return result
