"""What planning asks about a member's sleep."""

from datetime import date, timedelta

from holistic.accounts.models import Member
from routines.models.sleep import Sleep
from routines.timing.readiness_estimate import ReadinessEstimate, from_minutes


def recent_sleep(member: Member, day: date, days: int = 14) -> list[Sleep]:
    """Nights and naps that ended in the `days` up to and including `day`, oldest first."""
    sleeps = Sleep.objects.filter(member=member, day__gt=day - timedelta(days), day__lte=day)
    return list(sleeps.order_by("starts_at"))


def sleep_readiness(member: Member, day: date) -> ReadinessEstimate | None:
    """By time asleep where a device measured it, which can be hours less than time in bed."""
    return from_minutes([(s.day, s.minutes_slept) for s in recent_sleep(member, day)], day=day)


def wearable_score(member: Member, day: date) -> int | None:
    """That morning's readiness score, or else the day before's. A night's outranks a nap's."""
    scored = Sleep.objects.filter(
        member=member, day__range=(day - timedelta(1), day), score__isnull=False
    )
    return scored.order_by("-day", "is_nap").values_list("score", flat=True).first()
