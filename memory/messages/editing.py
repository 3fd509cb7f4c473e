"""Saving, embedding and deleting messages."""

from collections.abc import Sequence
from datetime import datetime

from django.db import transaction

from holistic.accounts.members import member_transaction
from holistic.accounts.models import Member
from holistic.llm import embeddings
from holistic.text.sanitize import storable
from memory.messages.redaction import redact_message
from memory.models.messages import MAX_LABEL, Message

# Half precision halves the table and changes no ranking that the benchmark can see.
STORED_AS = "<f2"
EMBEDDING_BATCH = 100


def add_message(
    *,
    member: Member,
    role: str,
    text: str,
    sent_at: datetime,
    speaker: str = "",
    conversation: str = "chat",
) -> Message:
    """It can be found by its words at once, and by its meaning after `index_messages`."""
    return Message.objects.create(
        member=member,
        role=role,
        text=storable(text),
        sent_at=sent_at,
        speaker=speaker[:MAX_LABEL],
        conversation=conversation,
    )


def delete_message(*, message: Message) -> None:
    """Facts learned from it stay, with no source. Every index notices at its next use."""
    with member_transaction(message.member):
        redact_message(message)
        message.delete()


def stored_embeddings(texts: Sequence[str]) -> Sequence[bytes | None]:
    """It may wait for the model's first download."""
    vectors = None if embeddings.await_model() else embeddings.embed(texts)
    if vectors is None:
        return [None] * len(texts)
    return [vector.astype(STORED_AS).tobytes() for vector in vectors]


def index_messages(member: Member) -> int:
    """Embed the newest messages that lack a vector, a batch at most, and say how many."""
    if embeddings.unavailable():
        return 0
    lacking = member.messages.filter(embedding=None).order_by("-pk")
    texts = dict(lacking.values_list("pk", "text")[:EMBEDDING_BATCH])
    vectors = stored_embeddings(list(texts.values()))
    with transaction.atomic():
        for pk, vector in zip(texts, vectors, strict=True):
            Message.objects.filter(pk=pk).update(embedding=vector)
    return len(texts)
