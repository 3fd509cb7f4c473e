"""Opening and closing alerts."""

from collections.abc import Callable, Iterable

from django.db import transaction
from django.db.models import QuerySet, Value
from django.db.models.functions import Coalesce
from django.utils import timezone

from holistic.accounts.actors import Actor
from holistic.accounts.members import member_transaction
from holistic.accounts.models import Member
from holistic.accounts.practice_members import is_practice
from holistic.alerts.jobs import email_at_once
from holistic.alerts.models import Alert, Gravity, Kind
from holistic.errors import Conflict
from holistic.events.recording import record_event
from holistic.events.types import EventType

EARLIER_EVIDENCE_KEPT = 1000

Listener = Callable[[Alert], None]
_ON_RESOLVE: list[Listener] = []


def on_resolve(listener: Listener) -> None:
    """Have `listener(alert)` called, in the same transaction, when a person resolves an alert."""
    _ON_RESOLVE.append(listener)


def raise_alert(
    *,
    member: Member,
    kind: Kind,
    key: str,
    summary: str,
    gravity: Gravity,
    evidence: Iterable[object] = (),
    source: str = "",
    source_id: object = "",
) -> None:
    """Open the alert for one cause, or bring it up to date. `summary` quotes nobody.

    One that a person has resolved opens again only if it is worse: graver, or with new `evidence`.
    """
    if is_practice(member):
        return
    # The key counts as evidence, so that a cause that comes back is news.
    marks = [*map(str, evidence), key]
    with member_transaction(member):
        alert = member.alerts.filter(kind=kind, key=key).first()
        alert = alert or Alert(member=member, kind=kind, key=key, gravity=gravity)
        is_graver = gravity > alert.gravity
        is_worse = is_graver or not set(marks) <= set(alert.evidence)
        if alert.resolved_by and not is_worse:
            return
        # A milder message must not hide a crisis that nobody has seen yet.
        if not (alert.is_open and kind == Kind.CRISIS and gravity < alert.gravity):
            alert.summary, alert.gravity = summary, gravity
            alert.source, alert.source_id = source, str(source_id)
        if alert.pk and (is_worse or not alert.is_open):
            alert.revision += 1
        is_news = alert.pk is None or is_graver or not alert.is_open
        alert.needs_email |= is_news
        if not alert.is_open:
            alert.opened_at, alert.resolved_at, alert.resolved_by = timezone.now(), None, ""
        newest_first = list(dict.fromkeys([*marks, *alert.evidence]))
        alert.evidence = newest_first[: len(marks) + EARLIER_EVIDENCE_KEPT]
        alert.save()
        if is_news:
            _record(EventType.ALERT_OPENED, alert)
        if alert.needs_email and kind == Kind.CRISIS:
            email_at_once()


def _record(kind: EventType, alert: Alert) -> None:
    gravity = alert.get_gravity_display().lower()
    data = {"alert_id": alert.pk, "kind": alert.kind, "gravity": gravity}
    record_event(kind, member=alert.member, data=data)


@transaction.atomic(savepoint=False)
def clear_alerts(alerts: QuerySet[Alert]) -> None:
    """Close alerts whose cause has gone. If it comes back, they open again."""
    for alert in alerts.filter(resolved_at=None).exclude(evidence=[]):
        _record(EventType.ALERT_RESOLVED, alert)
    alerts.exclude(evidence=[]).update(
        evidence=[], resolved_at=Coalesce("resolved_at", Value(timezone.now()))
    )


def resolve_alert(*, actor: Actor, alert: Alert, seen_revision: int | None = None) -> Alert:
    """A person has dealt with it. Refuses if it has got worse since they saw `seen_revision`."""
    with member_transaction(alert.member):
        alert.refresh_from_db()
        if not alert.is_open:
            return alert
        if seen_revision not in (None, alert.revision):
            raise Conflict("This alert has got worse since you loaded it. Please look once more.")
        alert.resolved_at, alert.resolved_by = timezone.now(), str(actor)
        alert.save(update_fields=["resolved_at", "resolved_by"])
        _record(EventType.ALERT_RESOLVED, alert)
        for listener in _ON_RESOLVE:
            listener(alert)
    return alert
