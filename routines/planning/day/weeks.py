"""Commitments that leave the choice to the planner: at what hour, and on which days of a week."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, time
from itertools import combinations, pairwise

from routines.catalog.history import REMOVED
from routines.common.choices import DONE, CheckInStatus, EventKind, TaskType
from routines.common.weekdays import week_of
from routines.planning.day.meal_times import BEFORE_EXERCISE, SHORT_DAY, meal_gaps, usual_meal_times
from routines.planning.day.situation import Commitment
from routines.planning.day.timetable import Clock, Timetable
from routines.timing.gaps import Gap, common, nearest, total, without
from routines.timing.local_time import (
    DAY_MINUTES,
    HOUR,
    QUARTER,
    instant_near,
    minute_instant,
    minute_of_day,
    wall,
)

# Where the member has named no hour, in minutes after waking.
USUAL_HOUR: dict[str, int] = {
    TaskType.EXERCISE: 10 * HOUR + 30,
    TaskType.FOCUS: 3 * HOUR,
    TaskType.WORK: 3 * HOUR,
    TaskType.NUTRITION: 9 * HOUR,
}
OTHER_HOUR = 13 * HOUR + 30
HEAVY_DAY = 11 * HOUR

EXERCISE_BEFORE_BED = 2 * HOUR


def window_of(each: Commitment, day: Clock) -> list[Gap]:
    """Where in this waking day its own times let it lie."""
    if each.at is not None:
        starts = _moments(day, each.at)
        return [(start, start + each.minutes) for start in starts]
    if each.earliest is not None and each.latest is not None:
        length = (minute_of_day(each.latest) - minute_of_day(each.earliest)) % DAY_MINUTES
        closing = minute_of_day(each.earliest) + length
        ends = [minute_instant(day.date, closing + n * DAY_MINUTES, day.tz) for n in (-1, 0, 1)]
        return list(zip(_moments(day, each.earliest), map(day.minute, ends), strict=True))
    if (edge := each.earliest or each.latest) is None:
        return [(day.wake, day.bed)]
    at = day.minute(instant_near(day.waking.span, edge, day.tz))
    if each.earliest is None:
        return [(min(day.wake, at - each.minutes), at)]
    return [(at, max(day.bed, at + each.minutes))]


def _moments(day: Clock, at: time) -> list[int]:
    minutes = (minute_of_day(at) + n * DAY_MINUTES for n in (-1, 0, 1))
    return [day.minute(minute_instant(day.date, minute, day.tz)) for minute in minutes]


def comfortable(
    each: Commitment, day: Clock, gaps: Sequence[Gap], meals: Sequence[Gap]
) -> list[list[Gap]]:
    """Best first. Clear of meals and, for exercise, of a full stomach and of bedtime."""
    if each.task_type != TaskType.EXERCISE:
        return [without(gaps, meals)]
    digested = without(gaps, [(start, end + BEFORE_EXERCISE) for start, end in meals])
    before_bed = (EXERCISE_BEFORE_BED, EXERCISE_BEFORE_BED // 2)
    clear = [without(digested, [(day.bed - minutes, day.bed)]) for minutes in before_bed]
    return [*clear, without(gaps, meals)]


class Week:
    """The week, from Monday to Sunday, around the day being planned."""

    def __init__(self, day: Timetable) -> None:
        self.day, self.life, self.history = day, day.life, day.situation.history
        self.dates = week_of(day.date)
        self.clocks = {each: Clock(self.life.waking[each]) for each in self.dates}
        self.blocked = {each: clock.blocked(day.busy) for each, clock in self.clocks.items()}
        self.load: Counter[date] = Counter()

    def room(self, each: Commitment, on: date) -> list[Gap]:
        clock = self.clocks[on]
        return common(without([(clock.wake, clock.bed)], self.blocked[on]), window_of(each, clock))

    def steady_start(self, each: Commitment) -> int:
        """The time that is free on the most days, and nearest to the one they are used to."""
        free: Counter[int] = Counter()
        for on in each.dates(self.dates[0], self.dates[-1]):
            clock = self.clocks[on]
            meals = meal_gaps(usual_meal_times(clock), self.life.meals)
            timed = [
                gap
                for other in self.life.commitments
                if other.at is not None and other.dates(on, on)
                for gap in window_of(other, clock)
            ]
            best = comfortable(each, clock, without(self.room(each, on), timed), meals)[0]
            for first, last in best:
                starts = range(first + -first % QUARTER, last - each.minutes + 1, QUARTER)
                free.update(start % DAY_MINUTES for start in starts)
        wish = self._usual_reading(each)
        reading = min(free, key=lambda at: (-free[at], abs(at - wish)), default=wish)
        day = self.day
        return day.minute(instant_near(day.waking.span, time(*divmod(reading, HOUR)), day.tz))

    def _usual_reading(self, each: Commitment) -> int:
        kept = Counter(
            minute_of_day(wall(record.starts_at, self.day.tz))
            for record in self.history.checked
            if record.commitment_id == each.id and record.status in DONE and record.starts_at
        )
        if kept:
            return kept.most_common(1)[0][0]
        if each.earliest is not None and each.latest is not None:
            return minute_of_day(each.earliest)
        wake = self.life.hours.daily.wake
        return (wake + USUAL_HOUR.get(each.task_type, OTHER_HOUR)) % DAY_MINUTES

    def is_due(self, each: Commitment, *, has_room: bool) -> bool:
        """Whether one of the week's times falls today. Days are settled in order of date."""
        today = self.day.date
        usable = {on for on in self.dates if nearest(0, each.minutes, self.room(each, on))}
        usable = usable | {today} if has_room else usable - {today}
        pattern = self._pattern(each, usable)
        running = set(each.dates(self.dates[0], self.dates[-1]))
        used, planned = self._standing(each)
        # Days before it began, and days that were never planned, are not made up.
        unknown = {on for on in self.dates if on < today and on not in self.history.days}
        lost = [
            on for on in pattern if (on not in running or on in unknown) and on not in used.values()
        ]
        left = (each.times_per_week or 0) - len(used)
        # A new event can shift the pattern onto such days. That must not cost a planned session.
        owed = max(left - len(lost), min(left, len(planned & running)))
        ahead = [on for on in sorted(running) if on >= today and on not in used.values()]
        if owed <= 0 or today not in ahead:
            return False

        def cost(days: tuple[date, ...]) -> tuple[int, ...]:
            whole = sorted({*days, *used.values(), *lost})
            in_a_row = sum((b - a).days == 1 for a, b in pairwise(whole))
            chosen = set(days)
            return len(chosen - usable), -len(chosen & planned), -len(chosen & pattern), in_a_row

        return today in min(combinations(ahead, min(owed, len(ahead))), key=cost)

    def _pattern(self, each: Commitment, usable: set[date]) -> set[date]:
        """The days of a week in which nothing is missed: spread out, and on the lighter days."""
        heavy = {on for on in self.dates if total(self.blocked[on]) >= HEAVY_DAY}
        heavy |= {on for on, clock in self.clocks.items() if clock.bed - clock.wake < SHORT_DAY}
        if each.task_type == TaskType.EXERCISE:
            classes = [e.span for e in self.life.events if e.kind == EventKind.EXERCISE]
            heavy |= {on for on in self.dates if self.clocks[on].near(classes)}

        def cost(days: tuple[date, ...]) -> tuple[int, ...]:
            rests = [(b - a).days % 7 for a, b in pairwise([*days, days[0]])]
            crowding = sum(self.load[on] for on in days)
            return (
                len(set(days) - usable),
                len(heavy & set(days)),
                sum(n * n for n in rests),
                crowding,
            )

        pattern = min(combinations(self.dates, each.times_per_week or 1), key=cost)
        self.load.update(pattern)
        return set(pattern)

    def _standing(self, each: Commitment) -> tuple[dict[object, date], set[date]]:
        """The times that count as used, by task, and the days ahead that have one planned."""
        day = self.day
        used: dict[object, date] = {}
        planned = {day.date for task in day.earlier if task.commitment_id == each.id}
        for on in self.dates:
            for record in self.history.days.get(on, ()) if on != day.date else ():
                if record.commitment_id != each.id or record.status == CheckInStatus.SKIPPED:
                    continue
                # No tick means "not done" only from a member who does check in.
                if not record.status and on < day.today and self.history.checked:
                    continue
                if on < day.date or record.is_pinned or record.status:
                    # A task that was moved is removed from one day, and counts on the other.
                    if record.status != REMOVED or record.id not in used:
                        used[record.id] = on
                else:
                    planned.add(on)
        return used, planned
