"""The third layer of a day: what the member has decided to do, again and again."""

from collections.abc import Mapping
from functools import cached_property

from routines.common.choices import Anchor, EventKind, Meal, Origin, Priority
from routines.planning.day.meal_times import APPOINTMENT, meal_gaps
from routines.planning.day.set_times import set_times, warn_about_dose, warn_of_passed_dose
from routines.planning.day.situation import Commitment
from routines.planning.day.timetable import Timetable
from routines.planning.day.weeks import Week, comfortable, window_of
from routines.plans.state import TaskState
from routines.plans.task_words import meals_named
from routines.timing.gaps import Gap, common, holds, nearest, without
from routines.timing.local_time import HOUR, clock_text

# How far from its anchor a commitment may lie.
ANCHOR_REACH = 90
# One that was this near to where it belongs stays there when the day's hours move.
NEAR_ENOUGH = HOUR
# The most that a break at work has room for, besides its meal.
REST_OF_A_BREAK = 30


def may_lie_in_work(each: Commitment) -> bool:
    """A meal of their own, or something short that follows a meal."""
    follows_a_meal = each.anchor in tuple(Meal) and each.minutes <= REST_OF_A_BREAK
    return follows_a_meal or bool(meals_named(each.title))


class Commitments:
    def __init__(self, day: Timetable, meal_times: dict[str, int]) -> None:
        self.day, self.meal_times = day, meal_times
        # Doses come first, and then those with the least choice.
        self.all = sorted(
            day.life.commitments, key=lambda each: (not each.is_medication, _choice(each))
        )

    @cached_property
    def week(self) -> Week:
        return Week(self.day)

    def add(self) -> None:
        """All but those that follow a meal."""
        loose = []
        for each in self.all:
            if each.at is not None or (
                each.is_medication and None not in (each.earliest, each.latest)
            ):
                self._at_set_times(each)
            elif each.anchor in (Anchor.WAKING, Anchor.BED):
                self._follow(
                    each, (self.day.wake, self.day.wake) if each.anchor == Anchor.WAKING else None
                )
            elif not each.anchor and self._is_due(each):
                loose.append(each)
        for each in [each for each in loose if not self._keep(each, self._open_window(each))]:
            self._in_window(each, self._open_window(each))

    def _open_window(self, each: Commitment) -> list[Gap]:
        """Less the hours that their limits close to it, unless that would leave it no room."""
        day, window = self.day, window_of(each, self.day)
        closed = [] if each.is_medication else day.life.limits.known_closed_hours(each)
        if not closed:
            return window
        spans = (span for hours in closed for span in hours.spans(day.waking.span, day.tz))
        left = without(window, day.near(spans))
        room = common(self._room(each, keeping=True), left)
        return left if nearest(0, each.minutes, room) else window

    def add_after_meals(self, eaten: Mapping[str, Gap]) -> None:
        """A meal that the day lacks still has its usual time."""
        for each in self.all:
            if (usual := self.meal_times.get(each.anchor)) is not None:
                self._follow(each, eaten.get(each.anchor, (usual, usual)))

    def _is_due(self, each: Commitment) -> bool:
        day = self.day
        if self._settled(each) or not each.dates(day.date, day.date):
            return False
        if not each.times_per_week:
            return True
        room = common(self._room(each, keeping=True), window_of(each, day))
        return self.week.is_due(each, has_room=bool(nearest(0, each.minutes, room)))

    def _settled(self, each: Commitment) -> list[int]:
        """The starts of its tasks that stay as they are, or that a person took out."""
        day = self.day
        starts = [t.starts_at for t in day.tasks if t.commitment_id == each.id]
        starts += [t.starts_at for t in day.removed if t.commitment_id == each.id]
        return [day.minute(start) if start else day.wake for start in starts]

    def _at_set_times(self, each: Commitment) -> None:
        day = self.day
        windows = set_times(each, day, self._settled(each))
        if each.times_per_week:
            windows = windows[: self._is_due(each)]
        for window in windows:
            if window[1] - each.minutes < day.now:
                self._too_late(each)
            elif each.at is None:
                if not self._keep(each, [window]):
                    self._in_window(each, [window])
            elif each.is_medication or holds(self._free_but_for_doses(each), window):
                self._book(each, window)
            else:
                at = clock_text(day.instant(window[0]), day.tz)
                self._cannot(each, f"can't be at {at}, which is {self._obstacle(window)}")

    def _blocked(self, each: Commitment) -> list[Gap]:
        day, busy = self.day, self.day.busy
        if not may_lie_in_work(each):
            return day.blocked(busy)
        shifts = [
            e for e in busy.events if e.kind == EventKind.WORK and e.span.minutes >= APPOINTMENT
        ]
        others = (e.span for e in (*busy.events, *busy.all_day) if e not in shifts)
        return [*day.near([*others, *busy.commutes]), *day.naps]

    def _room(self, each: Commitment, *, keeping: bool = False) -> list[Gap]:
        return without(self.day.awake(keeping=keeping), self._blocked(each))

    def _free_but_for_doses(self, each: Commitment) -> list[Gap]:
        """A dose can be taken in the middle of anything."""
        day = self.day
        others = [day.where(task) for task in day.tasks if task.span and not task.is_medication]
        return without([(day.wake, day.bed)], [*self._blocked(each), *others])

    def _obstacle(self, gap: Gap) -> str:
        day, span = self.day, self.day.span(gap)
        for event in (*day.busy.events, *day.busy.all_day):
            if event.span.overlaps(span):
                return f"during “{event.summary}”"
        for task in day.tasks:
            if task.span and task.span.overlaps(span) and not task.is_medication:
                return f"during “{task.title}”"
        is_commute = any(span.overlaps(each) for each in day.busy.commutes)
        return "during the commute" if is_commute else "during sleep"

    def _keep(self, each: Commitment, window: list[Gap]) -> bool:
        day = self.day
        awake = without([(max(day.wake, day.now), day.bed)], day.naps)
        room = awake if each.is_medication else self._room(each, keeping=True)
        for task in day.earlier:
            if task.commitment_id == each.id:
                start = day.where(task)[0]
                gap = (start, start + each.minutes)
                if holds(common(room, window), gap) and not self._is_stranded(each, start):
                    self._book(each, gap)
                    return True
        return False

    def _is_stranded(self, each: Commitment, start: int) -> bool:
        """Whether the day's hours have moved away from it."""
        if not self.day.has_moved or each.is_medication or meals_named(each.title):
            return False
        return abs(start - self.week.steady_start(each)) > NEAR_ENOUGH

    def _in_window(self, each: Commitment, window: list[Gap]) -> None:
        day = self.day
        if all(end - each.minutes < day.opens for _, end in window):
            self._too_late(each)
            return
        its_own = meals_named(each.title)
        meals = meal_gaps(self.meal_times, [m for m in day.life.meals if m not in its_own])
        room = common(self._room(each), window)
        choices = [*comfortable(each, day, room, meals), room]
        if each.is_medication:
            choices += [common(day.awake(), window), common(window, [(day.opens, window[-1][1])])]
        target = self.meal_times[its_own[0]] if its_own else self.week.steady_start(each)
        if gap := nearest(target, each.minutes, *choices):
            self._book(each, gap)
        elif day.opens < day.bed:
            self._cannot(each, f"has no free {each.minutes} minutes in its hours on this day")

    def _follow(self, each: Commitment, moment: Gap | None) -> None:
        """Straight after a moment of the day, or else near it. With none, just before bed."""
        day = self.day
        target = moment[1] if moment else day.bed - each.minutes
        if not self._is_due(each):
            return
        if target < day.now and not self._was_planned(each):
            self._too_late(each)
            return
        rooms = [self._room(each, keeping=True), *[day.awake(keeping=True)] * each.is_medication]
        after = [common(room, [(target, day.bed)]) for room in rooms]
        gap = nearest(target, each.minutes, *after, reach=30) or nearest(
            target, each.minutes, *rooms, reach=ANCHOR_REACH + each.minutes
        )
        if gap or each.is_medication:
            self._book(each, gap or (target, target + each.minutes))
        else:
            obstacle = self._obstacle((target, target + each.minutes))
            self._cannot(each, f"can't be next to {each.anchor}, as it would be {obstacle}")

    def _was_planned(self, each: Commitment) -> bool:
        return any(task.commitment_id == each.id for task in self.day.earlier)

    def _book(self, each: Commitment, gap: Gap) -> None:
        day = self.day
        task = TaskState(
            title=each.title,
            description=each.description,
            task_type=each.task_type,
            priority=Priority.HIGH.value,
            origin=Origin.COMMITMENT.value,
            commitment_id=each.id,
            is_medication=each.is_medication,
        )
        if earlier := [old for old in day.earlier if old.commitment_id == each.id]:
            old = min(earlier, key=lambda old: abs(day.where(old)[0] - gap[0]))
            day.earlier.remove(old)
            task.id = old.id
        day.book(task, gap)

    def _cannot(self, each: Commitment, why: str) -> None:
        self.day.warn("commitment", f"“{each.title}” {why}.", each.id)

    def _too_late(self, each: Commitment) -> None:
        """What the plan said of it stands, so that time's passing alone changes nothing."""
        if each.is_medication:
            warn_of_passed_dose(self.day, each)
        for said in self.day.current.fit_warnings if self.day.current else ():
            if (said.kind, said.ref) == ("commitment", str(each.id)):
                self.day.warn(said.kind, said.message, said.ref)

    def warn_about_doses(self) -> None:
        doses = [task for task in self.day.tasks if task.is_medication and task.span]
        for task in sorted(doses, key=lambda task: (self.day.where(task), task.title)):
            warn_about_dose(self.day, task)


def _choice(each: Commitment) -> int:
    if each.at is not None or each.anchor:
        return 0 if each.at is not None else 1
    return 2 if each.earliest is not None or each.latest is not None else 3
