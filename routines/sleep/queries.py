"""Reading a member's recent sleep."""

from datetime import date, timedelta

from holistic.accounts.models import Member
from routines.models.sleep import Sleep


def recent_sleep(member: Member, day: date, days: int = 14) -> list[Sleep]:
    """Nights and naps that ended in the `days` up to and including `day`, oldest first."""
    sleeps = Sleep.objects.filter(member=member, day__gt=day - timedelta(days), day__lte=day)
    return list(sleeps.order_by("starts_at"))
