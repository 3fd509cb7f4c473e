"""What follows from a concern: an alert for staff, a count, and some days of Recovery."""

from collections.abc import Callable
from datetime import datetime, timedelta

from django.db.models import F, Max
from django.utils import timezone

from holistic.accounts.members import member_transaction
from holistic.accounts.models import Member
from holistic.accounts.practice_members import is_practice
from holistic.alerts.models import Alert, Gravity, Kind
from holistic.alerts.raising import raise_alert
from holistic.safety.models import Referral, ReferralCount
from holistic.safety.replies import language_of
from holistic.safety.screen.screening import Screened
from holistic.text.sanitize import storable

RECOVERY = timedelta(days=3)
MOST_QUOTED = 400
SOURCE = "referral"

Listener = Callable[[Member], object]
_listeners: list[Listener] = []


def on_recovery_change(listener: Listener) -> None:
    """Have `listener(member)` called, in the transaction, when `recovery_until` changes."""
    _listeners.append(listener)


def recovery_until(member: Member, now: datetime) -> datetime | None:
    """When the member's clear concern lapses. None if they have none, or it was resolved."""
    clear = member.referrals.filter(is_clear=True, resolved_at=None, said_at__gt=now - RECOVERY)
    latest: datetime | None = clear.aggregate(latest=Max("said_at"))["latest"]
    return latest + RECOVERY if latest else None


def refer(
    *, member: Member, said: Screened, place: str, at: datetime, message_id: int | None = None
) -> Referral:
    """Record the concern that was found in `said`, and alert staff."""
    finding = said.finding
    assert finding
    with member_transaction(member):
        referral = member.referrals.create(
            concern=finding.concern,
            is_clear=finding.is_clear,
            place=place,
            language=language_of(said.text, of_phrase=finding.language),
            quote=_quote(said),
            message_id=message_id,
            said_at=at,
        )
        _count(referral, 1)
        _act_on(referral)
    return referral


def refer_once(*, member: Member, said: Screened, place: str, at: datetime) -> Referral:
    """For words that may be sent again, as a form's or a retry's are. A repeat changes nothing."""
    with member_transaction(member):
        same = member.referrals.filter(quote=_quote(said), said_at__gt=at - RECOVERY).first()
        return same or refer(member=member, said=said, place=place, at=at)


def make_clear(referral: Referral) -> None:
    with member_transaction(referral.member):
        _count(referral, -1)
        referral.is_clear, referral.resolved_at = True, None
        referral.save(update_fields=["is_clear", "resolved_at"])
        _count(referral, 1)
        _act_on(referral)


def tie_to_message(referral_id: int, message_id: int) -> None:
    Referral.objects.filter(pk=referral_id).update(message_id=message_id)


def forget_message(message_id: int) -> None:
    """The alert stays open, without the words of a message that was deleted."""
    Referral.objects.filter(message_id=message_id).update(quote="", message_id=None)


def close_referrals(alert: Alert) -> None:
    if alert.kind != Kind.CRISIS:
        return
    member, now = alert.member, timezone.now()
    before = recovery_until(member, now)
    member.referrals.filter(concern=alert.key, resolved_at=None).update(resolved_at=now, quote="")
    if recovery_until(member, now) != before:
        _tell_listeners(member)


def _quote(said: Screened) -> str:
    """A short text whole, since what surrounds a passage helps staff to judge it."""
    is_short = len(said.text) <= MOST_QUOTED
    return storable(said.text if is_short or not said.finding else said.finding.quote)[:MOST_QUOTED]


def _act_on(referral: Referral) -> None:
    certainty = "a clear concern" if referral.is_clear else "a possible concern"
    raise_alert(
        member=referral.member,
        kind=Kind.CRISIS,
        key=referral.concern,
        summary=f"{referral.get_concern_display()}: {certainty}, {referral.place}.",
        gravity=Gravity.URGENT if referral.is_clear else Gravity.HIGH,
        evidence=[referral.pk],
        source=SOURCE,
        source_id=referral.pk,
    )
    if referral.is_clear:
        _tell_listeners(referral.member)


def _tell_listeners(member: Member) -> None:
    for listener in _listeners:
        listener(member)


def _count(referral: Referral, change: int) -> None:
    if is_practice(referral.member):
        return
    month = timezone.localdate(referral.said_at, timezone.get_default_timezone()).replace(day=1)
    row, _ = ReferralCount.objects.get_or_create(month=month, concern=referral.concern)
    column = "clear" if referral.is_clear else "less_certain"
    ReferralCount.objects.filter(pk=row.pk).update(**{column: F(column) + change})
