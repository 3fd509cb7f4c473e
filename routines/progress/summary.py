"""What a member planned and did between two dates: by day, by week and by commitment."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from statistics import fmean
from uuid import UUID

from django.db.models import Exists, OuterRef

from holistic.accounts.models import Member
from holistic.errors import Invalid
from routines.common.choices import CheckInStatus
from routines.models import Commitment, PlanItem
from routines.plans.adherence import counted_tasks
from routines.profiles.current_day import current_day
from routines.progress.measurements import Series, series_of
from routines.timing.repeats import dates_due

MAX_DAYS = 366
USUAL_DAYS = 28
DONE = (CheckInStatus.COMPLETED, CheckInStatus.PARTIAL)
DAY = timedelta(days=1)


@dataclass(kw_only=True)
class Tally:
    """A task is `due` once it is checked in or its day is over, so none ahead is missed."""

    planned: int = 0
    due: int = 0
    completed: int = 0
    partial: int = 0
    skipped: int = 0
    ratings: list[int] = field(default_factory=list)
    nights: list[int] = field(default_factory=list)

    def count(self, status: str, rating: int | None, *, is_past: bool) -> None:
        self.planned += 1
        self.due += is_past or bool(status)
        self.completed += status == CheckInStatus.COMPLETED
        self.partial += status == CheckInStatus.PARTIAL
        self.skipped += status == CheckInStatus.SKIPPED
        self.ratings += [rating] if rating else []

    @property
    def unanswered(self) -> int:
        return self.due - self.completed - self.partial - self.skipped

    @property
    def adherence(self) -> float | None:
        return round(self.completed / self.due, 3) if self.due else None

    @property
    def rating(self) -> float | None:
        return round(fmean(self.ratings), 1) if self.ratings else None

    @property
    def sleep_minutes(self) -> int | None:
        return round(fmean(self.nights)) if self.nights else None

    @property
    def sleep_in_words(self) -> str:
        minutes = self.sleep_minutes
        return "" if minutes is None else f"{minutes // 60} h {minutes % 60:02}"


@dataclass
class Period(Tally):
    date: date


@dataclass
class Habit(Tally):
    """One commitment. `streak` counts its latest tasks in a row that were at least partly done."""

    commitment_id: UUID
    first_day: date
    title: str = ""
    streak: int = 0
    statuses: dict[date, str] = field(default_factory=dict)


@dataclass
class Progress(Tally):
    start: date
    end: date
    today: date
    days: list[Period]
    weeks: list[Period]
    commitments: list[Habit] = field(default_factory=list)
    measurements: list[Series] = field(default_factory=list)
    streak: int = 0
    longest_streak: int = 0


def monday_of(day: date) -> date:
    return day - timedelta(day.weekday())


def progress_of(
    member: Member, now: datetime, start: date | None = None, end: date | None = None
) -> Progress:
    """A task belongs to its plan's date, so a night shift's small hours count with its evening."""
    today, usual = current_day(member, now), timedelta(USUAL_DAYS - 1)
    end = end or (start + usual if start and start > today else today)
    start = start or end - usual
    if not 0 <= (end - start).days < MAX_DAYS:
        raise Invalid({"end": f"Give from 1 to {MAX_DAYS} days, with `start` first."})
    days = {day: Period(day) for n in range((end - start).days + 1) for day in [start + n * DAY]}
    weeks = {monday: Period(monday) for monday in map(monday_of, days)}
    whole = Progress(start, end, today, list(days.values()), list(weeks.values()))

    habits: dict[UUID, Habit] = {}
    tasks = PlanItem.objects.filter(plan__member=member, plan__date__range=(start, end))
    is_judged = Exists(counted_tasks(member).filter(pk=OuterRef("pk")))
    rows = tasks.order_by("plan__date", "starts_at").values_list(
        "plan__date", "check_in_status", "check_in_rating", "commitment_id", "task_title", is_judged
    )
    for day, status, rating, commitment_id, title, can_be_missed in rows:
        tallies: list[Tally] = [whole, days[day], weeks[monday_of(day)]]
        if commitment_id:
            habit = habits.setdefault(commitment_id, Habit(commitment_id, day))
            habit.title, habit.statuses[day] = title, status
            if status or day < today:
                habit.streak = habit.streak + 1 if status in DONE else 0
            tallies.append(habit)
        for tally in tallies:
            tally.count(status, rating, is_past=day < today and can_be_missed)
    unplanned = {day for day, period in days.items() if day < today and not period.planned}
    for commitment in member.commitments.filter(pk__in=habits):
        habits[commitment.pk].title = commitment.title
        _break_streak(habits[commitment.pk], commitment, unplanned)

    slept: dict[date, int] = defaultdict(int)
    for night in member.sleeps.filter(day__range=(start, end), is_nap=False):
        slept[night.day] += night.minutes_slept
    for day, minutes in slept.items():
        for tally in (whole, days[day], weeks[monday_of(day)]):
            tally.nights.append(minutes)

    whole.commitments = list(habits.values())
    whole.measurements = series_of(member.measurements.filter(day__range=(start, end)))
    whole.streak, whole.longest_streak = _streaks(member, min(end, today), today)
    return whole


def _break_streak(habit: Habit, commitment: Commitment, unplanned: set[date]) -> None:
    """Someone who stops coming has no plans, and so no missed task that would end their streak."""
    if not unplanned or commitment.times_per_week:
        return
    rule = (commitment.rrule, commitment.start, commitment.end)
    if missed := unplanned.intersection(dates_due(*rule, habit.first_day, max(unplanned))):
        last = max(missed)
        since = sum(day > last and status in DONE for day, status in habit.statuses.items())
        habit.streak = min(habit.streak, since)


def _streaks(member: Member, last: date, today: date) -> tuple[int, int]:
    """Days in a row on which they did something: up to `last`, and at best. Today breaks none."""
    done = counted_tasks(member).filter(plan__date__lte=last, check_in_status__in=DONE)
    runs: dict[date, int] = {}
    for day in done.order_by("plan__date").values_list("plan__date", flat=True).distinct():
        runs[day] = runs.get(day - DAY, 0) + 1
    current = runs.get(last) or (runs.get(last - DAY, 0) if last == today else 0)
    return current, max(runs.values(), default=0)
