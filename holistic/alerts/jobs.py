"""Emailing staff about alerts. A message says how many there are, and names nobody."""

from collections import Counter, defaultdict
from datetime import datetime

from django.conf import settings
from django.core.mail import send_mass_mail
from django.template.loader import render_to_string
from django.urls import reverse

from holistic.accounts.actors import SYSTEM, Actor
from holistic.accounts.models import Member, User
from holistic.alerts.models import Alert, Kind
from holistic.errors import Problem
from holistic.jobs.context import JobContext
from holistic.jobs.periodic import periodic
from holistic.jobs.queue import enqueue_once
from holistic.jobs.registry import NoInput, job

LANE = "alerts:email"


def recipients() -> list[User]:
    staff = User.objects.with_perm(
        "alerts.change_alert", backend="django.contrib.auth.backends.ModelBackend"
    )
    wanting = staff.filter(is_staff=True, gets_alert_emails=True).exclude(email="")
    return list(wanting.order_by("email"))


# It is on the chat queue, where it waits behind no import or run.
@job("alerts.email", called="Email staff about alerts", queue="chat")
def email_alerts(job_context: JobContext, request: NoInput) -> dict[str, int]:
    waiting = list(Alert.objects.open().filter(needs_email=True).gravest_first()[:500])
    if waiting:
        _send(waiting)
    with job_context.writing():
        for alert in waiting:
            Alert.objects.filter(pk=alert.pk, revision=alert.revision).update(needs_email=False)
        return job_context.finish({"alerts": len(waiting)})


def _send(alerts: list[Alert]) -> None:
    """Each hears of their own members. All hear that an alert exists which none of them reach."""
    members = Member.objects.filter(pk__in={alert.member_id for alert in alerts})
    reached: dict[str, set[int]] = defaultdict(set)
    for user in recipients():
        reached[user.email].update(members.for_actor(Actor.of(user)).values_list("pk", flat=True))
    heard = set[int]().union(*reached.values())
    stranded = [alert for alert in alerts if alert.member_id not in heard]
    home = settings.HOLISTIC_PUBLIC_URL and settings.HOLISTIC_PUBLIC_URL + reverse("admin:index")
    emails = []
    for address, theirs in reached.items():
        own = [alert for alert in alerts if alert.member_id in theirs]
        counts = Counter(alert.get_kind_display() for alert in own)
        is_crisis = any(alert.kind == Kind.CRISIS for alert in own + stranded)
        subject = (
            "Urgent: a member may be in crisis" if is_crisis else "Members need your attention"
        )
        context = {"counts": counts.items(), "home": home, "stranded": bool(stranded)}
        if own or stranded:
            emails.append((subject, render_to_string("alerts/email.txt", context), None, [address]))
    try:
        send_mass_mail(emails)
    except OSError as error:
        detail = f"The mail server did not take the alerts ({type(error).__name__})."
        raise Problem(detail, code="email_failed", status=502) from error


def email_at_once() -> None:
    if settings.EMAIL_HOST:
        enqueue_once(email_alerts, actor=SYSTEM, lane=LANE)


@periodic("alerts.queue_email", minutes=10)
def queue_email(now: datetime) -> None:
    """Gathers the alerts that are not crises, and tries again after a failure."""
    if Alert.objects.open().filter(needs_email=True).exists():
        email_at_once()
