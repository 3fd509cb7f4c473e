"""Work that repeats, as django-q schedules or on threads of the supervisor."""

from collections.abc import Callable
from datetime import datetime

from django.utils import timezone
from django_q.models import Schedule

Chore = Callable[[datetime], None]

_CHORES: dict[str, tuple[Chore, int]] = {}
CONTINUOUS: dict[str, tuple[Chore, float]] = {}
_ENTRY = "holistic.jobs.periodic.run_chore"


def periodic(name: str, *, minutes: int) -> Callable[[Chore], Chore]:
    """Declare `chore(now)` in an app's `jobs` module. A repeat must do no harm."""

    def declare(chore: Chore) -> Chore:
        _CHORES[name] = (chore, minutes)
        return chore

    return declare


def continuous(name: str, *, seconds: float) -> Callable[[Chore], Chore]:
    """For light work that can't wait for a free worker. Every machine runs it, on a thread."""

    def declare(chore: Chore) -> Chore:
        CONTINUOUS[name] = (chore, seconds)
        return chore

    return declare


def run_chore(name: str) -> None:
    chore, _ = _CHORES[name]
    chore(timezone.now())


def sync_schedules() -> None:
    """Make django-q's schedules match the declared chores."""
    ours = Schedule.objects.filter(func=_ENTRY)
    ours.exclude(name__in=_CHORES).delete()
    for name, (_, minutes) in _CHORES.items():
        if not ours.filter(name=name).update(minutes=minutes):
            Schedule.objects.create(
                name=name,
                func=_ENTRY,
                args=repr(name),
                schedule_type=Schedule.MINUTES,
                minutes=minutes,
            )
