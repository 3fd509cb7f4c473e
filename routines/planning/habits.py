"""What recent plans and their check-ins say about a member."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta

from django.db.models import F, Q

from holistic.accounts.models import Member
from routines.catalog.history import SKIPS_TO_GIVE_WAY, History
from routines.common.choices import CheckInStatus
from routines.models import PlanItem

WINDOW = timedelta(days=14)
MOST_LISTED = 12
NOTE_LENGTH = 200


@dataclass(frozen=True)
class Habits:
    """`history` is for the catalogue, which knows slugs. The rest is by title, for the model."""

    history: History
    check_ins: int
    always_skipped: list[str]
    sometimes_skipped: list[str]
    liked: list[str]
    disliked: list[str]
    notes: list[str]
    day_before: list[str]


def habits_of(member: Member, *, day: date, first_day: date, today: date) -> Habits:
    """From two weeks before a request's first day, and the real last two if that is far ahead."""
    latest = min(first_day, today)
    tasks = list(
        PlanItem.objects.filter(plan__member=member)
        .annotate(day=F("plan__date"))
        .filter(Q(day__range=(first_day - WINDOW, day)) | Q(day__range=(latest - WINDOW, latest)))
        .only("task_title", "activity", "check_in_status", "check_in_rating", "check_in_notes")
        .order_by("day", "starts_at")
    )
    checked = [task for task in tasks if task.check_in_status]
    skipped = [task for task in checked if task.check_in_status == CheckInStatus.SKIPPED]
    done = [task for task in checked if task.check_in_status != CheckInStatus.SKIPPED]
    skips = Counter(task.task_title.casefold() for task in skipped)
    tries = Counter(task.task_title.casefold() for task in done)
    avoided = {title for title, n in skips.items() if n >= SKIPS_TO_GIVE_WAY and n > tries[title]}
    return Habits(
        history=History(
            planned={t.activity: t.day for t in tasks if t.activity and t.day < day},
            skipped=Counter(task.activity for task in skipped if task.activity),
            completed=Counter(task.activity for task in done if task.activity),
        ),
        check_ins=len(checked),
        always_skipped=_titles([t for t in skipped if t.task_title.casefold() in avoided], None),
        sometimes_skipped=_titles([t for t in skipped if t.task_title.casefold() not in avoided]),
        liked=_titles([t for t in done if (t.check_in_rating or 5) >= 4]),
        disliked=_titles([t for t in checked if (t.check_in_rating or 5) <= 2]),
        notes=[
            f"{task.task_title}: {task.check_in_notes[:NOTE_LENGTH]}"
            for task in checked
            if task.check_in_notes
        ][-MOST_LISTED:],
        day_before=_titles([t for t in tasks if t.day == day - timedelta(days=1)], 25),
    )


def _titles(tasks: list[PlanItem], most: int | None = MOST_LISTED) -> list[str]:
    return [title for title, _ in Counter(task.task_title for task in tasks).most_common(most)]
