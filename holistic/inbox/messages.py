"""Sending, changing, deleting and reading messages."""

from datetime import datetime
from typing import Annotated

from holistic.accounts.actors import Actor
from holistic.accounts.members import member_transaction
from holistic.accounts.models import Member, User
from holistic.api.schemas import trimmed
from holistic.errors import Forbidden, NotFound
from holistic.events.recording import record_event
from holistic.events.types import EventType
from holistic.inbox.models import InboxMessage, Sender
from holistic.text.sanitize import storable

MAX_TEXT = 10_000
PLACE = "in a message to their coach"
UNSIGNED = "in a message that an app sent, which may be theirs or a coach's"

MessageText = Annotated[str, trimmed(MAX_TEXT)]


def side_of(actor: Actor, asked: Sender | None = None) -> Sender:
    """A program whose key is bound to no member may pass on what a member does."""
    if actor.member_id is None:
        return asked or Sender.COACH
    if asked == Sender.COACH:
        raise Forbidden("A member's key can't act as a coach.")
    return Sender.MEMBER


def send_message(
    *, actor: Actor, member: Member, text: str, now: datetime, sender: Sender | None = None
) -> InboxMessage:
    """A member's words are screened by the caller, first, so that no refusal can hide a crisis."""
    sender = side_of(actor, sender)
    author = _name_of(actor) if sender == Sender.COACH else ""
    with member_transaction(member):
        message = member.inbox.create(sender=sender, author=author, text=text, created_at=now)
        _record(EventType.MESSAGE_CREATED, message)
    return message


def change_message(
    *, actor: Actor, message: InboxMessage, text: str, now: datetime, sender: Sender | None = None
) -> InboxMessage:
    """It becomes unread again, since the other side has not seen these words."""
    if side_of(actor, sender) != message.sender:
        raise Forbidden("Only the side that wrote a message can change it.")
    with member_transaction(message.member):
        stored = message.member.inbox.filter(pk=message.pk).first()
        if stored is None:
            raise NotFound("This message no longer exists.")
        if text != stored.text:
            stored.text, stored.edited_at, stored.read_at = text, now, None
            stored.author = _name_of(actor) if stored.sender == Sender.COACH else ""
            stored.save()
            _record(EventType.MESSAGE_UPDATED, stored)
    return stored


def delete_message(*, actor: Actor, message: InboxMessage) -> None:
    """An alert that it raised stays open, without its words."""
    if actor.member_id is not None and message.sender != Sender.MEMBER:
        raise Forbidden("A member can delete only their own messages.")
    with member_transaction(message.member):
        referrals = message.member.referrals.filter(place__in=[PLACE, UNSIGNED])
        quoted = [each.pk for each in referrals if each.quote.strip() in storable(message.text)]
        referrals.filter(pk__in=quoted).update(quote="")
        _record(EventType.MESSAGE_DELETED, message)
        message.delete()


def mark_read(*, member: Member, reader: Sender, now: datetime, up_to: int | None = None) -> None:
    """`up_to` is the last message that they were shown. One that came after it stays unread."""
    unread = InboxMessage.objects.filter(member=member, read_at=None).exclude(sender=reader)
    with member_transaction(member):
        if (unread if up_to is None else unread.filter(pk__lte=up_to)).update(read_at=now):
            record_event(EventType.MESSAGE_READ, member=member, data={"reader": reader})


def _record(kind: EventType, message: InboxMessage) -> None:
    data = {"message_id": message.pk, "sender": message.sender}
    record_event(kind, member=message.member, data=data)


def _name_of(actor: Actor) -> str:
    """A key's name is the operator's label, and means nothing to a member."""
    user = User.objects.filter(username=actor.name).first() if actor.kind == "staff" else None
    return (user.get_full_name() or user.username) if user else ""
