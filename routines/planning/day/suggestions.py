"""The fifth layer of a day: suggestions, in the time that is left."""

from collections import Counter
from collections.abc import Sequence

from routines.catalog.activities import CatalogActivity
from routines.common.choices import Origin, Priority, Role
from routines.planning.day.choosing import Chooser, take_content
from routines.planning.day.outline import HABITS, Opening, outline, unwanted_roles
from routines.planning.day.timetable import Timetable
from routines.plans.state import TaskState
from routines.timing.gaps import STEP, Gap, common, holds, nearest, total, without
from routines.timing.local_time import HOUR, QUARTER

# A free day with no `tasks_per_day`.
FULL_DAY, MOST_IN_A_DAY = 16, 25
FEWEST_IN_A_BLOCK, MOST_IN_A_BLOCK = 2, 5
# A day with no more than this on its calendar is free.
STILL_FREE = 2 * HOUR
# Any other day gets a suggestion for each so many free minutes.
FREE_MINUTES_EACH, FEWEST_SUGGESTIONS = 80, 2
# The pause left between two tasks, and how far a task may move to get it.
BREATHER, WORTH_A_BREATHER = 5, 30
# A habit gains `STEP` minutes for each so many times that it was kept in two weeks.
KEPT_TO_GROW = 3
# Roles that can top up a thin day without making it odd.
FILLERS = (Role.PRACTICE, Role.UNWIND, Role.PAUSE, Role.CONNECT, Role.REST, Role.ADMIN, Role.STROLL)


def add_suggestions(day: Timetable, chooser: Chooser, zones: Sequence[str]) -> None:
    if not (day.is_import and day.scope.kind == "refit"):
        _Suggestions(day, chooser, zones).add()


class _Suggestions:
    def __init__(self, day: Timetable, chooser: Chooser, zones: Sequence[str]) -> None:
        self.day, self.chooser, self.asked = day, chooser, day.life.tasks_per_day
        self.openings, self.unwanted = outline(chooser, zones), unwanted_roles(chooser)
        self.is_refit = day.scope.kind == "refit"
        # A refit does not make up for what a person took out.
        self.removed = day.removed if self.is_refit else []
        waking = [(day.wake, day.bed)]
        free = total(without(waking, day.blocked(day.busy)))
        # A day that shifts have cut short is not free, though its calendar is empty.
        self.is_free_day = (
            max(total(waking), day.life.hours.on(day.date).minutes) - free <= STILL_FREE
        )
        own = sum(task.origin != Origin.SUGGESTION for task in day.tasks)
        usual = FULL_DAY if self.is_free_day else min(own + free // FREE_MINUTES_EACH, FULL_DAY)
        usual = max(usual, own + FEWEST_SUGGESTIONS)
        self.target = min(usual, MOST_IN_A_DAY) if self.asked is None else self.asked
        self.most = MOST_IN_A_DAY if self.asked is None else self.asked
        self.most_in_a_block = MOST_IN_A_BLOCK
        self.where = day.open_spans

    @property
    def is_short(self) -> bool:
        return len(self.day.tasks) + len(self.removed) < self.target

    def add(self) -> None:
        day = self.day
        earlier = [task for task in day.earlier if task.origin == Origin.SUGGESTION]
        order = [opening.role for opening in self.openings]
        earlier.sort(
            key=lambda task: order.index(Role(task.role)) if task.role in order else len(order)
        )
        welcome = [t for t in earlier if t.role not in self.unwanted and self.chooser.may_stay(t)]
        pushed = [task for task in welcome if not self._keep(task)]
        for task in pushed:
            if self.is_short:
                self._move(task)
        # One that may no longer be offered is replaced, even in a day that has enough.
        replaced = Counter(task.role for task in earlier if task not in welcome)
        filled = Counter(self._role_of(task) for task in day.tasks)
        filled.update(each.role for each in day.removed)
        for opening in self.openings:
            if filled[opening.role]:
                filled[opening.role] -= 1
            elif self.is_short or (replaced[opening.role] and len(day.tasks) < self.most):
                replaced[opening.role] = 0
                self._fill(opening)
        is_untouched = self.is_refit and not pushed and welcome == earlier and not day.has_moved
        if self.asked is None and self.is_free_day and not (is_untouched and not day.new):
            for block in self.where:
                while self._count(block) < FEWEST_IN_A_BLOCK and self._top_up(block):
                    pass
        self._top_up_day()
        if self.asked is not None:
            # The number that they asked for counts for more than the size of a block.
            self.most_in_a_block = self.asked
            self._top_up_day()

    def _top_up_day(self) -> None:
        while self.is_short and any(map(self._top_up, sorted(self.where, key=self._crowding))):
            pass

    def _role_of(self, task: TaskState) -> str:
        activity = self.day.life.by_slug.get(task.activity)
        return task.role or (activity.role if activity else "")

    def _opening_for(self, task: TaskState) -> Opening | None:
        start = self.day.where(task)[0]
        own = [each for each in self.openings if each.role == self._role_of(task)]
        return min(own, key=lambda each: abs(each.target - start), default=None)

    def _hours_of(self, task: TaskState) -> list[Gap]:
        """Where a stored suggestion makes sense."""
        day, opening = self.day, self._opening_for(task)
        activity = day.life.by_slug.get(task.activity)
        hours = self.chooser.hours_for(activity) if activity else [(day.wake, day.bed)]
        return without(common(hours, [opening.window]) if opening else hours, day.closed(task))

    def _keep(self, task: TaskState) -> bool:
        day, gap = self.day, self.day.where(task)
        activity = day.life.by_slug.get(task.activity)
        room = without(day.in_blocks(day.free(keeping=True)), day.closed(activity or task))
        if day.has_moved:
            room = common(room, self._hours_of(task))
        if len(day.tasks) >= self.most or not holds(room, gap):
            return False
        day.book(task, gap)
        return True

    def _move(self, task: TaskState) -> None:
        (start, end), opening = self.day.where(task), self._opening_for(task)
        target = opening.target if opening and self.day.has_moved else start
        if gap := self._place(
            target, end - start, self._rooms(self.day.blocks), self._hours_of(task)
        ):
            self.day.book(task, gap)

    def _fill(self, opening: Opening) -> bool:
        """Book the best activity that has room in the opening."""
        day, is_habit = self.day, opening.role in HABITS
        rooms = [common(room, [opening.window]) for room in self._rooms(self.where)]
        # A habit keeps its hour sooner than a pause around it.
        rooms = rooms[is_habit:]
        longest = max((end - start for start, end in rooms[-1]), default=0)
        for activity in self.chooser.candidates(opening.role, as_habit=is_habit) if longest else ():
            for minutes in dict.fromkeys([self._grown(activity), activity.minutes]):
                if minutes > longest:
                    continue
                if gap := self._place(
                    opening.target, minutes, rooms, self.chooser.hours_for(activity)
                ):
                    task = TaskState(
                        title="",
                        origin=Origin.SUGGESTION.value,
                        role=opening.role.value,
                        priority=opening.priority.value,
                    )
                    day.book(take_content(task, activity), gap)
                    day.new.append(task)
                    return True
        return False

    def _grown(self, activity: CatalogActivity) -> int:
        if activity.role not in HABITS or not activity.grows_to:
            return activity.minutes
        kept = self.day.situation.history.done[activity.slug]
        return min(activity.minutes + kept // KEPT_TO_GROW * STEP, activity.grows_to)

    def _rooms(self, blocks: Sequence[Gap]) -> list[list[Gap]]:
        """The free time in blocks that are not full: with a pause around each task, and without."""
        day = self.day
        blocks = [block for block in blocks if self._count(block) < self.most_in_a_block]
        return [common(day.free(margin=margin), blocks) for margin in (BREATHER, 0)]

    def _place(
        self, target: int, minutes: int, rooms: list[list[Gap]], hours: list[Gap]
    ) -> Gap | None:
        day = self.day
        target -= target % (QUARTER if day.wake + HOUR < target < day.bed else STEP)
        # A block must keep room for a second task.
        small = [block for block in day.blocks if block[1] - block[0] < minutes + 3 * STEP]
        places = [nearest(target, minutes, without(common(room, hours), small)) for room in rooms]
        found = [place for place in places if place]
        return min(found, key=lambda gap: max(abs(gap[0] - target), WORTH_A_BREATHER), default=None)

    def _in(self, block: Gap) -> list[TaskState]:
        first, last = map(self.day.instant, block)
        return [
            task for task in self.day.tasks if task.starts_at and first <= task.starts_at < last
        ]

    def _count(self, block: Gap) -> int:
        first, last = map(self.day.instant, block)
        gone = [each for each in self.removed if each.starts_at and first <= each.starts_at < last]
        return len(self._in(block)) + len(gone)

    def _crowding(self, block: Gap) -> float:
        return self._count(block) / max(total(common(self.day.free(), [block])), 1)

    def _top_up(self, block: Gap) -> bool:
        """Put something in one of the block's lulls, of a role that the block and day lack."""
        day = self.day
        if len(day.tasks) >= self.most:
            return False
        in_block = Counter(task.role for task in self._in(block))
        in_day = Counter(task.role for task in day.tasks)
        roles = [role for role in FILLERS if role not in self.unwanted]
        roles.sort(key=lambda role: (in_block[role], in_day[role]))
        lulls = sorted(common(day.free(), [block]), key=lambda gap: gap[0] - gap[1])
        return any(
            self._fill(Opening(role, Priority.LOW, start + (end - start) // 3, (start, end)))
            for start, end in lulls
            for role in roles
        )
