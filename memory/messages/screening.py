"""Screening imported messages. An old one raises nothing, since its moment has passed."""

from collections.abc import Callable, Iterable
from datetime import datetime, timedelta

from holistic.accounts.models import Member
from holistic.safety.models import Referral
from holistic.safety.referrals import refer_once, tie_to_message
from holistic.safety.screen.screening import Screened, screen
from memory.models import Message

RECENT = timedelta(days=7)

Found = list[tuple[Message, Screened]]


def recent(messages: Iterable[Message], now: datetime) -> list[Message]:
    """The member's own, newest first."""
    own = (each for each in messages if each.role == "user" and each.sent_at > now - RECENT)
    return sorted(own, key=lambda each: each.sent_at, reverse=True)


def concerns_in(messages: Iterable[Message], check: Callable[[], None] = lambda: None) -> Found:
    found = []
    for message in messages:
        check()
        if (said := screen(message.text)).finding:
            found.append((message, said))
    return found


def refer_all(member: Member, found: Found, now: datetime) -> list[Referral]:
    """Oldest first, so that the alert quotes the latest."""
    referrals = []
    for message, said in reversed(found):
        at = min(message.sent_at, now)
        referral = refer_once(member=member, said=said, place="in an imported message", at=at)
        if message.pk and referral.message_id is None:
            tie_to_message(referral.pk, message.pk)
        referrals.append(referral)
    return referrals
