"""Taking in a member's message. It is queued for the model, unless a concern can't wait."""

from typing import Any
from uuid import uuid4

from django.conf import settings
from django.core.files import File
from django.utils import timezone

from holistic.accounts.actors import Actor
from holistic.accounts.members import member_transaction
from holistic.accounts.models import Member
from holistic.errors import Conflict, Invalid, Problem, TooLarge
from holistic.jobs.models import Job
from holistic.jobs.queue import enqueue, record_done
from holistic.llm import media
from holistic.llm.gateway import require_model
from holistic.llm.quota import allowed_calls
from holistic.safety.models import Referral
from holistic.safety.referrals import refer, tie_to_message
from holistic.safety.replies import safety_of
from holistic.safety.screen.screening import Screened
from memory.character.selection import character_for
from memory.chat.safe_replies import IN_CHAT, without_model
from memory.chat.turn_rows import close_turn, open_turn
from memory.chat.turns import TurnRequest, take_turn
from memory.models.messages import MAX_TEXT

MAX_FILE_BYTES = 25 * 1024**2
MOST_WAITING_PAST_A_LIMIT = 5


def start_turn(
    *,
    actor: Actor,
    member: Member,
    said: Screened,
    upload: "File[Any] | None" = None,
    over_limit: Problem | None = None,
) -> Job:
    """A message with a concern is never refused: what would refuse it becomes a warning.

    Pass any limit or quota that the caller is past as `over_limit`, for that reason. A recording is
    then queued to be heard, and its job is refused if it holds no concern.
    """
    message, lane = said.text.strip(), f"chat:{member.pk}"
    refusal = over_limit or _refusal(message, upload)
    if said.finding is None:
        if refusal and not (over_limit and _may_be_heard(member, lane, message, upload)):
            raise refusal
        request = TurnRequest(message=message, refusal=refusal.as_dict() if refusal else None)
        return enqueue(take_turn, request, actor=actor, member=member, lane=lane, upload=upload)
    with member_transaction(member):
        referral = refer(member=member, said=said, place=IN_CHAT, at=timezone.now())
        if referral.is_clear or (refusal := refusal or _backlog(lane)):
            return _answer_at_once(actor, referral, message, upload, refusal)
        request = TurnRequest(message=message, referral=referral.pk)
        extra = _extra(referral)
        return enqueue(
            take_turn, request, actor=actor, member=member, lane=lane, upload=upload, extra=extra
        )


def _may_be_heard(member: Member, lane: str, message: str, upload: "File[Any] | None") -> bool:
    if upload is None or not settings.HOLISTIC_TRANSCRIPTION_MODEL or _refusal(message, upload):
        return False
    waiting = Job.objects.filter(lane=lane).unfinished().exclude(upload_name="").count()
    room = allowed_calls(member, media.TRANSCRIPTION, MOST_WAITING_PAST_A_LIMIT)
    return waiting < room and not _kind_of(upload).is_image


def _extra(referral: Referral) -> dict[str, Any]:
    """The job has the resources from the start, so nobody need wait for its result."""
    return {"safety": safety_of(referral).model_dump(mode="json")}


def _refusal(message: str, upload: "File[Any] | None") -> Problem | None:
    try:
        is_audio = upload is not None and not _kind_of(upload).is_image
        # A recording may hold a concern, which needs no model once it is text.
        if not (is_audio and settings.HOLISTIC_TRANSCRIPTION_MODEL):
            require_model("chat")
        if is_audio and not message:
            media.require_transcription_model()
    except Problem as problem:
        return problem
    if len(message) > MAX_TEXT:
        return Invalid({"message": f"A message may have at most {MAX_TEXT:,} characters."})
    if upload is None and not message:
        return Invalid({"message": "Send a message, or audio or an image as `file`."})
    return None


def _kind_of(upload: "File[Any]") -> media.Media:
    if upload.size > MAX_FILE_BYTES:
        raise TooLarge(f"A file in chat may have at most {MAX_FILE_BYTES // 1024**2} MB.")
    upload.seek(0)
    found = media.identify(upload.read(16), upload.name or "")
    if found is None:
        audio = ", ".join(media.AUDIO_TYPES)
        raise Invalid({"file": f"Send an image (png, jpeg, gif, webp) or audio ({audio})."})
    return found


def _backlog(lane: str) -> Problem | None:
    ahead = Job.objects.filter(queue=take_turn.queue).unfinished()
    if ahead.filter(lane=lane).exists() or ahead.count() >= settings.HOLISTIC_CHAT_WORKERS:
        return Conflict("The model is busy with other turns, so it was not asked.", code="busy")
    return None


def _answer_at_once(
    actor: Actor,
    referral: Referral,
    message: str,
    upload: "File[Any] | None",
    refusal: Problem | None,
) -> Job:
    member, now, file = referral.member, timezone.now(), None
    if upload is not None and upload.size <= MAX_FILE_BYTES:
        upload.seek(0)
        file = media.identify(upload.read(), upload.name or "")
    turn = open_turn(pk=uuid4(), member=member, typed=message, file=file, now=now)
    tie_to_message(referral.pk, turn.message_id)
    result = without_model(referral, refusal)
    close_turn(turn, result, speaker=character_for(member).name, now=timezone.now())
    reference, extra = {"turn": turn.pk}, _extra(referral)
    return record_done(take_turn, reference, pk=turn.pk, actor=actor, member=member, extra=extra)
