"""What kind of day it is, and which of the catalogue's activities may go where in it."""

import re
from datetime import timedelta
from functools import cached_property

from routines.catalog.activities import CatalogActivity
from routines.catalog.ranking import Ranking
from routines.common.choices import (
    Days,
    Effort,
    EventKind,
    Meal,
    OpenHours,
    Origin,
    PartOfDay,
    Readiness,
    Role,
    TaskType,
)
from routines.common.weekdays import week_of
from routines.constraints.limits import is_harder
from routines.planning.day.timetable import Timetable
from routines.plans.state import TaskState
from routines.timing.busy_time import merged
from routines.timing.gaps import Gap, common, total, without
from routines.timing.local_time import HOUR
from routines.timing.trips import zone_at

A_DAYS_WORK = 4 * HOUR
A_LONG_DAY = 10 * HOUR
A_SHORT_NIGHT = 6 * HOUR
# Before and after a nap that the sleep layer planned.
AROUND_A_NAP = (30, 90)
A_SESSION = 15
SESSIONS_ARE_ENOUGH = 3
DAY_OFF = re.compile(r"\b(holidays?|vacation|day off|leave|pto|ooo|out of office)\b", re.IGNORECASE)
DESK = (TaskType.WORK, TaskType.FOCUS)
CLEAR_OF_BED: dict[str, int] = {Effort.HARD: 3 * HOUR, Effort.MODERATE: 2 * HOUR}
AN_OUTING, OUTING_ROLES = 45, (Role.STROLL, Role.CONNECT, Role.PRACTICE)
# Time to pack and reach the airport or station, before a journey of that length or more.
BEFORE_A_JOURNEY = 2 * HOUR
AFTER_A_MEAL = HOUR
CLOCK_HOURS: dict[str, Gap] = {
    OpenHours.DAYLIGHT: (7 * HOUR, 17 * HOUR),
    OpenHours.SOCIABLE: (7 * HOUR, 21 * HOUR + 30),
}


class Chooser:
    def __init__(self, day: Timetable, meal_times: dict[str, int]) -> None:
        self.day, self.meal_times = day, meal_times
        self.life, self.situation = day.life, day.situation
        self._work = merged(e.span for e in day.busy.events if e.kind == EventKind.WORK)
        self.work_minutes = total(common(day.near(self._work), [(day.wake, day.bed)]))
        self.is_long_day = (
            total(common(day.near(day.busy.spans), [(day.wake, day.bed)])) >= A_LONG_DAY
        )
        self._ranked: dict[str, list[CatalogActivity]] = {}

    @cached_property
    def is_day_off(self) -> bool:
        """The calendar decides for someone whose shifts are in it, and otherwise the weekend."""
        day = self.day
        if self.work_minutes:
            return False
        week = timedelta(days=6)
        shifts = sum(
            span.minutes >= A_DAYS_WORK and abs(span.start - day.waking.span.start) <= week
            for span in self._work
        )
        is_holiday = any(e.is_all_day and DAY_OFF.search(e.summary) for e in day.events)
        return shifts > 1 or is_holiday or self._is_away or day.date.weekday() >= 5

    @cached_property
    def _is_away(self) -> bool:
        return (
            zone_at(self.life.home, self.life.trips, self.day.waking.span.start) != self.life.home
        )

    @cached_property
    def has_exercise(self) -> bool:
        """Of their own. Ask only once the commitments are in."""
        return any(e.kind == EventKind.EXERCISE for e in self.day.events) or any(
            task.task_type == TaskType.EXERCISE
            and task.origin != Origin.SUGGESTION
            and task.span
            and task.span.minutes >= A_SESSION
            for task in self.day.tasks
        )

    @cached_property
    def most_effort(self) -> Effort:
        """That a suggestion may ask. Someone who trains by themselves needs their rest days."""
        day = self.day
        week = week_of(day.date)
        sessions = sum(
            each.times_per_week or len(each.dates(week[0], week[-1]))
            for each in self.life.commitments
            if each.task_type == TaskType.EXERCISE and each.minutes >= A_SESSION
        )
        is_recovering = self.situation.readiness.mode == Readiness.RECOVERY
        before = day.waking.before
        is_tired = day.naps or day.waking.warnings or not before or before.minutes < A_SHORT_NIGHT
        is_spent = self.has_exercise or self.is_long_day or is_tired
        return (
            Effort.LIGHT
            if is_recovering or is_spent or sessions >= SESSIONS_ARE_ENOUGH
            else Effort.HARD
        )

    @cached_property
    def _trains_beside(self) -> bool:
        """Whether the day before or after has hard exercise, or exercise of their own."""
        day, one = self.day, timedelta(days=1)
        days = self.situation.history.days
        return any(
            each.effort == Effort.HARD
            or (each.commitment_id and each.task_type == TaskType.EXERCISE)
            for each in (*days.get(day.date - one, ()), *days.get(day.date + one, ()))
        ) or any(
            e.kind == EventKind.EXERCISE
            and abs(e.span.start.astimezone(day.tz).date() - day.date) == one
            for e in self.life.events
        )

    @cached_property
    def ranking(self) -> Ranking:
        situation = self.situation
        return Ranking(
            day=situation.day,
            archetype=situation.archetype,
            readiness=situation.readiness.mode,
            is_day_off=self.is_day_off,
            tastes=situation.tastes,
            history=situation.history,
            seed=self.life.seed,
            attempt=situation.attempt,
        )

    def candidates(self, role: str, *, as_habit: bool = False) -> list[CatalogActivity]:
        """Best first, without what the day has already and what a person took out of it."""
        if role not in self._ranked:
            self._ranked[role] = self.ranking.for_today(
                list(filter(self._fits, self.life.allowed(role)))
            )
        ranked = self._ranked[role]
        if as_habit:
            ranked = self.ranking.as_habits(ranked) or ranked
        if any(_is_an_outing(self.life.by_slug.get(task.activity)) for task in self.day.tasks):
            ranked = [each for each in ranked if not _is_an_outing(each)]
        used = self.used_names()
        return [each for each in ranked if used.isdisjoint((each.slug, each.title.casefold()))]

    def used_names(self) -> set[str]:
        day = self.day
        names = {name for t in day.tasks for name in (t.activity, t.title.casefold())}
        return (
            names | {name for t in day.removed for name in (t.activity, t.title.casefold())}
        ) - {""}

    def _fits(self, activity: CatalogActivity) -> bool:
        if activity.role in Meal.__members__.values():
            return True
        # Their friends are at home.
        if self._is_away and activity.role == Role.CONNECT and activity.hours == OpenHours.SOCIABLE:
            return False
        if activity.effort == Effort.HARD and self._trains_beside:
            return False
        return self._suits_the_day(activity.task_type, activity.effort)

    def _suits_the_day(self, task_type: str, effort: str | None) -> bool:
        if self.is_day_off and task_type in DESK:
            return False
        return task_type in DESK or not is_harder(Effort(effort or Effort.NONE), self.most_effort)

    def may_be_hard(self, task: TaskState) -> bool:
        is_late = self.day.where(task)[1] > self.day.bed - CLEAR_OF_BED[Effort.HARD]
        return not is_late and not self._trains_beside

    def may_stay(self, task: TaskState) -> bool:
        """Whether a stored meal or suggestion could still be offered."""
        limits = self.life.limits
        is_meal = task.origin == Origin.MEAL
        if activity := self.life.by_slug.get(task.activity):
            fits = is_meal or self._suits_the_day(activity.task_type, activity.effort)
            return fits and self.ranking.is_welcome(activity) and limits.allows(activity)
        # A model's workout is of unknown effort, and so may be too much.
        is_a_workout = task.role == Role.WORKOUT or (
            not task.role and task.task_type == TaskType.EXERCISE
        )
        effort = task.effort or (Effort.MODERATE if is_a_workout else None)
        return (
            (is_meal or self._suits_the_day(task.task_type, effort))
            and not self.situation.tastes.is_disliked(task)
            and limits.allows_text(task.title, task.description, task.task_type)
        )

    @cached_property
    def _left_clear(self) -> list[Gap]:
        journeys = self.day.near(e.span for e in self.day.busy.events if e.kind == EventKind.TRAVEL)
        long = [start for start, end in journeys if end - start >= BEFORE_A_JOURNEY]
        return [
            *((start - BEFORE_A_JOURNEY, start) for start in long),
            *((start - AROUND_A_NAP[0], end + AROUND_A_NAP[1]) for start, end in self.day.naps),
        ]

    def hours_for(self, activity: CatalogActivity) -> list[Gap]:
        """When its part of the day, its effort, the clock and the member's limits allow it."""
        day = self.day
        lunch, dinner = self.meal_times[Meal.LUNCH], self.meal_times[Meal.DINNER]
        parts: dict[str, Gap] = {
            PartOfDay.MORNING: (day.wake, lunch + 30),
            PartOfDay.AFTERNOON: (lunch - HOUR, dinner + HOUR),
            PartOfDay.EVENING: (dinner, day.bed),
        }
        clear = CLEAR_OF_BED.get(Effort.HARD if activity.is_demanding else activity.effort, 0)
        clear = max(clear, 2 * HOUR * (activity.task_type in DESK))
        gaps = common(
            [parts[part] for part in activity.parts_of_day], [(day.wake, day.bed - clear)]
        )
        if activity.role == Role.REST and PartOfDay.EVENING not in activity.parts_of_day:
            # Such as a nap, which would spoil the night.
            gaps = common(gaps, [(lunch + 30, day.bed - 6 * HOUR)])
        if activity.hours in CLOCK_HOURS:
            gaps = common(gaps, day.daily(*CLOCK_HOURS[activity.hours]))
        closed = [*day.closed(activity), *self._left_clear]
        if activity.role == Role.WORKOUT and activity.effort in CLEAR_OF_BED:
            meals = [day.where(t) for t in day.tasks if t.origin == Origin.MEAL and t.span]
            closed += [(start, end + AFTER_A_MEAL) for start, end in meals]
        return without(gaps, closed)


def _is_an_outing(activity: CatalogActivity | None) -> bool:
    """A day has one at most."""
    if activity is None or activity.role not in OUTING_ROLES:
        return False
    return activity.days == Days.OFF and activity.minutes >= AN_OUTING


def take_content(task: TaskState, activity: CatalogActivity) -> TaskState:
    task.title, task.description = activity.title, activity.description
    task.task_type, task.activity, task.effort = activity.task_type, activity.slug, activity.effort
    task.ingredients = None if activity.ingredients is None else list(activity.ingredients)
    task.strains = list(activity.strains or ())
    return task
