"""Keeping a forgotten fact forgotten, while the messages that told it still wait to be read."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef
from django.utils.crypto import salted_hmac

from holistic.accounts.models import Member
from memory.models.facts import ForgottenFact
from memory.models.keys import normalize_key
from memory.models.messages import Message
from memory.recall.ranking.terms import topic_of

# Long enough for any turn that was under way to end and be marked for extraction.
KEPT_AT_LEAST = timedelta(days=1)


def record(*, member: Member, key: str | None, values: Iterable[str], now: datetime) -> None:
    """Stop extraction from storing these values again or, with `key`, any value of that key."""
    ForgottenFact.objects.bulk_create(
        ForgottenFact(
            member=member,
            key_mark=_hashed(normalize_key(key)) if key else "",
            value_marks=sorted(map(_hashed, topic_of(value))),
            forgotten_at=now,
        )
        for value in set(values)
    )


def was_forgotten(*, key: str, value: str, source: Message) -> bool:
    """Whether storing this would undo a forgetting. A member may tell the fact again later.

    A model words a fact differently each time, so it is enough that the key is the same, or
    that either wording has all the words of the other's value.
    """
    value_marks = set(map(_hashed, topic_of(value)))
    all_marks = value_marks | set(map(_hashed, topic_of(key)))
    told_here = not topic_of(value).isdisjoint(topic_of(source.text))
    for forgotten in ForgottenFact.objects.filter(member=source.member_id):
        if told_here and source.sent_at > forgotten.forgotten_at:
            continue
        barred = set(forgotten.value_marks)
        if forgotten.key_mark == _hashed(normalize_key(key)):
            return True
        if barred and value_marks and (barred <= all_marks or value_marks <= barred):
            return True
    return False


def prune(now: datetime) -> None:
    unread = Message.objects.unread().filter(
        member=OuterRef("member"), sent_at__lte=OuterRef("forgotten_at")
    )
    ForgottenFact.objects.filter(~Exists(unread), forgotten_at__lt=now - KEPT_AT_LEAST).delete()


def _hashed(text: str) -> str:
    return salted_hmac("memory.forgetting", text, algorithm="sha256").hexdigest()[:16]
