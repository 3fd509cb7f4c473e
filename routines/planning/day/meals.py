"""The fourth layer of a day: meals in the member's own pattern, at times that code chooses."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from routines.catalog.activities import CatalogActivity
from routines.common.choices import Effort, EventKind, Meal, Origin, Priority, Role, TaskType
from routines.planning.day.choosing import A_SESSION, Chooser, take_content
from routines.planning.day.meal_times import APPOINTMENT, BEFORE_EXERCISE, MEAL_MINUTES, SHORT_DAY
from routines.planning.day.timetable import Timetable
from routines.plans.state import TaskState
from routines.plans.task_words import SHORTEST_MEAL, is_own_meal, meals_named
from routines.timing.gaps import Gap, common, holds, nearest, without
from routines.timing.local_time import HOUR, QUARTER

IN_A_BREAK = 30
# From the start of one meal to the start of the next, best first.
APART = (3 * HOUR + 30, 2 * HOUR + 30)
# How far a meal may be from its usual time: at full length, cut short, and at all.
NEAR, FAIRLY_NEAR, FAR = HOUR, 2 * HOUR, 4 * HOUR + 30
LONGEST_FAST = 7 * HOUR
# The roles of what a long day adds: a packed meal where the fast would be this long, or a snack.
PACKED, WORTH_PACKING = "meal_break", 10 * HOUR
EXTRAS = (PACKED, Role.SNACK)
PLAIN = "Sit down and eat what suits you."


def add_meals(day: Timetable, chooser: Chooser) -> dict[str, Gap]:
    """Returns when each meal is, whether it is one of these, an event or a task of their own."""
    meals = _Meals(day, chooser)
    if not (day.is_import and day.scope.kind == "refit"):
        meals.add()
    return meals.eaten


def plain_meal(role: str) -> CatalogActivity:
    title = "Light meal" if role == Role.SNACK else role.capitalize().replace("_", " ")
    return CatalogActivity("", title, PLAIN, TaskType.NUTRITION.value, role, 20, Effort.NONE.value)


def dishes_for(chooser: Chooser, role: str, gap: Gap) -> list[CatalogActivity]:
    """Best first: those that can be made in the time and, away from home, carried."""
    day = chooser.day
    if day.life.limits.names_no_food:
        return []
    is_out = bool(common([gap], day.near(day.busy.spans)))
    minutes = gap[1] - gap[0]
    dishes = chooser.candidates(Meal.LUNCH if role == PACKED else role)
    if role == PACKED:
        dishes = [replace(e, title=e.title.replace("Lunch:", "Meal break:")) for e in dishes]
    dishes = [each for each in dishes if not common([gap], day.closed(each))]
    handy = [each for each in dishes if (each.is_portable if is_out else each.minutes <= minutes)]
    return handy or sorted(dishes, key=lambda each: each.minutes)[:3]


class _Meals:
    def __init__(self, day: Timetable, chooser: Chooser) -> None:
        self.day, self.chooser, self.times = day, chooser, chooser.meal_times
        self.eaten: dict[str, Gap] = {}
        self.starts: list[int] = []
        for named, gap in self._their_own():
            usual = min(self.times, key=lambda meal: abs(self.times[meal] - gap[0]))
            self.eaten = dict.fromkeys(named or [usual], gap) | self.eaten
            self.starts.append(gap[0])
        self.starts += [day.where(t)[0] for t in day.tasks if _is_extra(t) and t.span]
        self.fast = day.closed(plain_meal(Meal.LUNCH))

    def _their_own(self) -> Iterator[tuple[list[str], Gap]]:
        day = self.day
        for event in day.events:
            if event.kind == EventKind.MEAL and not event.fills_days:
                yield meals_named(event.summary), day.gap(event.span)
        for task in day.tasks:
            if not task.span or task.is_medication or _is_extra(task):
                continue
            named = [task.role] if task.role in self.times else meals_named(task.title)
            start = day.where(task)[0]
            is_at_a_meal = any(abs(start - at) <= NEAR for at in self.times.values())
            if task.origin == Origin.MEAL or (is_own_meal(task) and (named or is_at_a_meal)):
                yield named, day.where(task)

    def add(self) -> None:
        day = self.day
        gone = {
            meal
            for t in day.removed
            if t.origin == Origin.MEAL
            for meal in [t.role, *meals_named(t.title)]
        }
        wanted = [m for m in Meal if m in day.life.meals and m not in gone and m not in self.eaten]
        if day.bed - day.wake < SHORT_DAY and len(day.life.meals) == len(Meal):
            wanted = [meal for meal in wanted if meal != Meal.LUNCH]
        for meal in [meal for meal in wanted if not self._keep(meal, self._earlier(meal))]:
            if gap := self._find(self.times[meal], MEAL_MINUTES[meal], self._bounds(meal)):
                self._book(meal, gap, self._earlier(meal))
            else:
                self._warn_if_missed(meal)
        if day.life.meals and gone.isdisjoint(EXTRAS):
            self._fill_long_fasts([m for m in Meal if m in gone or m not in day.life.meals])

    def _earlier(self, meal: str) -> TaskState | None:
        meals = (task for task in self.day.earlier if task.origin == Origin.MEAL)
        return next(
            (t for t in meals if meal in ([t.role] if t.role else meals_named(t.title))), None
        )

    def _bounds(self, meal: str, apart: int = APART[-1]) -> Gap:
        """The earliest and latest start that keep the meals in order."""
        order = list(self.times)
        before = [gap for m, gap in self.eaten.items() if order.index(m) < order.index(meal)]
        after = [gap for m, gap in self.eaten.items() if order.index(m) > order.index(meal)]
        first = max([self.day.wake, *(start + apart for start, _ in before)])
        if meal == Meal.BREAKFAST:
            return first, min([self.times[Meal.LUNCH] - HOUR, *(at - apart for at, _ in after)])
        return first, min([self.day.bed - 30, *(start - apart for start, _ in after)])

    def _keep(self, meal: str, task: TaskState | None) -> bool:
        if task is None:
            return False
        gap, (first, last) = self.day.where(task), self._bounds(meal, 2 * HOUR)
        is_stranded = self.day.has_moved and abs(gap[0] - self.times[meal]) > 30
        if is_stranded or not first <= gap[0] <= last or not self._is_open(gap):
            return False
        self._book(meal, gap, task)
        return True

    def _is_open(self, gap: Gap) -> bool:
        return any(holds(room, gap) for room in self._rooms(keeping=True))

    def _rooms(self, *, keeping: bool = False) -> list[list[Gap]]:
        """Free time and breaks between appointments; then breaks in a wall of meetings too."""
        day, busy = self.day, self.day.busy
        awake = without(day.awake(keeping=keeping), self.fast)
        windows = day.near(each.window for each in busy.meal_breaks)
        breaks = [(start // QUARTER * QUARTER, end + -end % QUARTER) for start, end in windows]
        blocked = without(day.near(busy.spans), breaks)
        never = [e for e in busy.events if e.kind in (EventKind.EXERCISE, EventKind.MEAL)]
        blocked += day.near(e.span for e in never if e.span.minutes < 2 * APPOINTMENT)
        appointments = day.near(e.span for e in busy.events if e.span.minutes < APPOINTMENT)
        rooms = without(awake, [*blocked, *appointments]), without(awake, blocked)
        return [day.in_blocks(room) for room in rooms]

    def _find(self, target: int, minutes: int, bounds: Gap) -> Gap | None:
        between, anywhere = self._rooms()
        tries = [
            (without(between, self._before_exercise()), minutes, NEAR, APART[0]),
            (between, minutes, NEAR, APART[0]),
            (between, min(minutes, IN_A_BREAK), FAIRLY_NEAR, APART[0]),
            (between, min(minutes, IN_A_BREAK), FAIRLY_NEAR, APART[1]),
            (between, SHORTEST_MEAL, FAIRLY_NEAR, APART[1]),
            (anywhere, min(minutes, IN_A_BREAK), FAIRLY_NEAR, APART[1]),
            (anywhere, min(minutes, IN_A_BREAK), FAR, APART[1]),
            (anywhere, SHORTEST_MEAL, FAR, APART[1]),
        ]
        for room, length, reach, apart in tries:
            too_near = [(start - apart + length, start + apart) for start in self.starts]
            room = without(common(room, [(bounds[0], bounds[1] + length)]), too_near)
            if gap := nearest(target, length, room, reach=reach):
                is_out = common([gap], self.day.near(self.day.busy.spans))
                return gap[0], min(gap[1], gap[0] + IN_A_BREAK) if is_out else gap[1]
        return None

    def _before_exercise(self) -> list[Gap]:
        day = self.day
        spans = [e.span for e in day.busy.events if e.kind == EventKind.EXERCISE]
        spans += [t.span for t in day.tasks if t.span and t.task_type == TaskType.EXERCISE]
        sessions = day.near(span for span in spans if span.minutes > A_SESSION)
        return [(start - BEFORE_EXERCISE, start) for start, _ in sessions]

    def _warn_if_missed(self, meal: str) -> None:
        """A fast, a short day and a meal close by are no cause. The past gets no new warning."""
        day, at, (first, last) = self.day, self.times[meal], self._bounds(meal)
        message = f"The day leaves no time for {meal}. Take something with you."
        is_fed = any(abs(start - at) < APART[0] for start in self.starts) or first > last
        is_news = at >= day.opens or (day.current and message in day.current.all_warnings)
        if is_news and not is_fed and not holds(self.fast, (at, at + 1)):
            day.warn("meal", message)

    def _fill_long_fasts(self, left_out: list[Meal]) -> None:
        """A long day gets more. Someone who leaves out a meal is left their gap."""
        day = self.day
        spare = [task for task in day.earlier if _is_extra(task)]
        tried = set()
        while fasts := [
            (start, end)
            for start, end in pairwise(sorted([*self.starts, day.bed + 30]))
            if end - start > LONGEST_FAST
            and not any(start < self.times[meal] < end for meal in left_out)
            and start not in tried
        ]:
            start, end = fasts[0]
            tried.add(start)
            old = next((task for task in spare if start < day.where(task)[0] < end), None)
            target = (start + min((end - start) // 2, 5 * HOUR + 30)) // QUARTER * QUARTER
            if old and not day.has_moved and self._is_open(day.where(old)):
                self._book(old.role, day.where(old), old)
            elif gap := self._find(target, 20, (start + APART[1], end - APART[1])):
                self._book(PACKED if end - start > WORTH_PACKING else Role.SNACK, gap, old)

    def _book(self, role: str, gap: Gap, old: TaskState | None) -> None:
        day = self.day
        if not old and not common([gap], day.open_spans):
            return
        is_kept = old and old.description != PLAIN and self.chooser.may_stay(old)
        if old and is_kept and not common([gap], day.closed(old)):
            task = old
        else:
            task = TaskState(
                title="", origin=Origin.MEAL.value, role=str(role), priority=Priority.HIGH.value
            )
            take_content(task, next(iter(dishes_for(self.chooser, role, gap)), plain_meal(role)))
            task.id = old.id if old else task.id
            day.new += [] if old else [task]
        day.book(task, gap)
        self.starts.append(gap[0])
        if role not in EXTRAS:
            self.eaten[role] = gap


def _is_extra(task: TaskState) -> bool:
    return task.origin == Origin.MEAL and task.role in EXTRAS
