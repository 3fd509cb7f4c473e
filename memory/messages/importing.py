"""Importing messages in bulk: all of them or none, with no call to a provider."""

from datetime import datetime
from itertools import accumulate
from typing import Annotated, Any, Literal

from django.core.files.base import ContentFile, File
from django.utils import timezone
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator

from holistic.accounts.actors import Actor
from holistic.accounts.members import ensure_member
from holistic.accounts.models import Member
from holistic.jobs.context import JobContext, OnProgress
from holistic.jobs.models import Job
from holistic.jobs.queue import enqueue
from holistic.jobs.registry import NoInput, job
from holistic.safety.models import Referral
from holistic.text.decoding import decode
from holistic.text.lenient import Lenient, lowered
from memory.messages.embeddings import EMBEDDING_BATCH, stored_embeddings
from memory.messages.screening import concerns_in, recent, refer_all
from memory.models.messages import MAX_LABEL, MAX_TEXT, Message

MAX_MESSAGES = 5_000
SCREENED_AT_ONCE = 20
# A date outside these years is a mistake, such as a bare year read as seconds since 1970.
YEARS = range(1971, 2200)

Label = Annotated[str, Field(max_length=MAX_LABEL)]


class ImportedMessage(Lenient):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    external_id: Label = Field("", description="A message whose id is already here is skipped.")
    conversation: Label = ""
    speaker: Label = ""
    role: Annotated[Literal["user", "assistant"], BeforeValidator(lowered)] = "user"
    text: str = Field(max_length=MAX_TEXT)
    sent_at: datetime = Field(description="With no offset, it is in the member's time zone.")

    @field_validator("text")
    @classmethod
    def _says_something(cls, text: str) -> str:
        if not text.strip():
            raise ValueError("A message may not be blank")
        return text

    @field_validator("sent_at")
    @classmethod
    def _plausible(cls, sent_at: datetime) -> datetime:
        if sent_at.year not in YEARS:
            raise ValueError(f"Give a date and time from {YEARS[0]} to {YEARS[-1]}")
        return sent_at


class MessageImport(BaseModel):
    messages: list[ImportedMessage] = Field(max_length=MAX_MESSAGES)

    def as_file(self) -> "File[Any]":
        """It travels as an upload, since a job's own row is rewritten at each heartbeat."""
        return ContentFile(self.model_dump_json().encode(), name="messages.json")


def queue_import(*, actor: Actor, member: Member, file: "File[Any]") -> Job:
    """`file` comes from `MessageImport.as_file`."""
    # One at a time for a member, so that each sees which ids the last one stored.
    lane = f"messages:{member.pk}"
    return enqueue(import_messages, NoInput(), actor=actor, member=member, lane=lane, upload=file)


@job("memory.import_messages")
def import_messages(job_context: JobContext, request: NoInput) -> dict[str, int]:
    with job_context.upload() as file:
        given = MessageImport.model_validate_json(decode(file.read())).messages
    member, now = job_context.member, timezone.now()
    new = _new_rows(member, given)
    found = concerns_in(recent(new, now), job_context.check)
    _embed(new, job_context.progress)
    with job_context.writing():
        Message.objects.bulk_create(new, batch_size=500)
        refer_all(member, found, now)
        return job_context.finish({"imported": len(new), "skipped": len(given) - len(new)})


def screen_newest(*, actor: Actor, user_id: str, given: MessageImport) -> Referral | None:
    """Meet a concern in the latest messages before the import is queued. The job does the rest."""
    now = timezone.now()
    member = Member.objects.for_actor(actor).filter(user_id=user_id).first()
    newest = recent(_new_rows(member or Member(), given.messages), now)[:SCREENED_AT_ONCE]
    sizes = accumulate(len(each.text) for each in newest)
    found = concerns_in(each for each, size in zip(newest, sizes, strict=True) if size <= MAX_TEXT)
    if not found:
        return None
    referrals = refer_all(member or ensure_member(actor=actor, user_id=user_id), found, now)
    return max(reversed(referrals), key=lambda referral: referral.is_clear)


def _new_rows(member: Member, given: list[ImportedMessage]) -> list[Message]:
    ids = [message.external_id for message in given if message.external_id]
    stored = Message.objects.filter(member_id=member.pk, external_id__in=ids)
    seen = set(stored.values_list("external_id", flat=True))
    new = []
    for message in given:
        if message.external_id not in seen:
            sent_at = message.sent_at.replace(tzinfo=message.sent_at.tzinfo or member.zone)
            new.append(Message(member=member, **{**dict(message), "sent_at": sent_at}))
        if message.external_id:
            seen.add(message.external_id)
    return new


def _embed(new: list[Message], on_progress: OnProgress) -> None:
    for start in range(0, len(new), EMBEDDING_BATCH):
        batch = new[start : start + EMBEDDING_BATCH]
        for row, vector in zip(batch, stored_embeddings([row.text for row in batch]), strict=True):
            row.embedding = vector
        on_progress(start + len(batch), len(new))
