"""Saving and deleting messages."""

from datetime import datetime

from holistic.accounts.members import member_transaction
from holistic.accounts.models import Member
from holistic.safety.referrals import forget_message
from holistic.text.sanitize import storable
from memory.messages.redaction import redact_message
from memory.models.messages import MAX_LABEL, Message


def add_message(
    *,
    member: Member,
    role: str,
    text: str,
    sent_at: datetime,
    speaker: str = "",
    conversation: str = "chat",
) -> Message:
    """Recall finds it by its words at once, and by its meaning after `embed_messages`."""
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
        forget_message(message.pk)
        message.delete()
