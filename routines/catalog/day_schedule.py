"""The catalogue planner's day as it fills up: what is booked, and where an activity may go."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from routines.catalog.activities import CatalogActivity
from routines.catalog.day_outline import HOUR, Landmarks, RoleWindow
from routines.common.choices import Effort, OpenHours, Priority, TaskType
from routines.timing.day_blocks import DayShape
from routines.timing.fit_into_gaps import STEP, Gap, nearest_start, start_ranges
from routines.timing.local_time import DAY_MINUTES, QUARTER, Span, instant_near, minute_of_day, wall
from routines.timing.task_placement import PlacedTask, ProposedTask, free_gaps

MOST_IN_A_BLOCK = 5
MOST_IN_A_DAY = 25
# A meal or a session that matters may be cut to this to get between two meetings.
SQUEEZED_MINUTES = 20
# The pause left between two tasks, and how far a task may move to get it.
BREATHER = 5
WORTH_A_BREATHER = 30
CLEAR_OF_BED: dict[str, int] = {Effort.HARD: 3 * HOUR, Effort.MODERATE: 2 * HOUR}
CLOCK_HOURS: dict[str, Gap] = {
    OpenHours.DAYLIGHT: (7 * HOUR, 17 * HOUR),
    OpenHours.SOCIABLE: (7 * HOUR, 21 * HOUR + 30),
}


class DaySchedule:
    def __init__(
        self, shape: DayShape, marks: Landmarks, taken: Sequence[Span], kept: Sequence[PlacedTask]
    ) -> None:
        self.shape, self.marks = shape, marks
        # A full day is searched hundreds of times between two bookings.
        self._taken = {b.span: [t for t in taken if t.overlaps(b.span)] for b in shape.blocks}
        self._gaps: dict[tuple[Span, int], list[Gap]] = {}
        self.kept = kept
        self.booked: list[PlacedTask] = []
        self.span = shape.span
        self.woke = minute_of_day(wall(self.span.start, shape.tz))

    @property
    def tasks(self) -> list[PlacedTask]:
        return [*self.kept, *self.booked]

    def count_in(self, block: Span) -> int:
        return sum(block.start <= task.span.start < block.end for task in self.tasks)

    def book(self, opening: RoleWindow, activities: Iterable[CatalogActivity]) -> bool:
        """Book the first of `activities` that is new today and has room in the opening."""
        if len(self.tasks) >= MOST_IN_A_DAY:
            return False
        used = {
            name for t in self.tasks for name in (t.proposal.activity, t.proposal.title.casefold())
        }
        fresh = [e for e in activities if e.slug not in used and e.title.casefold() not in used]
        if opening.priority == Priority.HIGH:
            fresh += [replace(e, minutes=min(e.minutes, SQUEEZED_MINUTES)) for e in fresh]
        window = [(opening.opens, opening.closes)]
        roomy, tight = (_overlap(self._free(margin), window) for margin in (BREATHER, 0))
        if not tight:
            return False
        target = self._round(opening.target)
        for activity in fresh:
            suitable = self._suitable(activity)
            starts = [
                nearest_start(target, ranges)
                for gaps in (roomy, tight)
                if (ranges := start_ranges(activity.minutes, _overlap(gaps, suitable), 0))
            ]
            if starts:
                start = min(starts, key=lambda s: max(abs(s - target), WORTH_A_BREATHER))
                self._add(
                    activity, opening.priority, self.span.part(start, start + activity.minutes)
                )
                return True
        return False

    def _round(self, minute: int) -> int:
        step = QUARTER if HOUR < minute < self.marks.bed else STEP
        return max(minute - (self.woke + minute) % step, 0)

    def longest_lull(self, block: Span) -> Gap:
        return max(self._gaps_in(block), key=lambda gap: gap[1] - gap[0], default=(0, 0))

    def proposals_in(self, block: Span) -> tuple[ProposedTask, ...]:
        tasks = sorted(self.booked, key=lambda task: task.span)
        return tuple(task.proposal for task in tasks if block.contains(task.span))

    def _gaps_in(self, block: Span, margin: int = 0) -> list[Gap]:
        if (block, margin) not in self._gaps:
            offset = self.span.offset(block.start)
            tasks = [task.span.part(-margin, task.span.minutes + margin) for task in self.tasks]
            gaps = free_gaps(block, [*self._taken[block], *tasks])
            self._gaps[block, margin] = [(offset + a, offset + b) for a, b in gaps]
        return self._gaps[block, margin]

    def _free(self, margin: int) -> list[Gap]:
        spans = [b.span for b in self.shape.blocks if self.count_in(b.span) < MOST_IN_A_BLOCK]
        return [gap for span in spans for gap in self._gaps_in(span, margin)]

    def _suitable(self, activity: CatalogActivity) -> list[Gap]:
        """When the activity's part of day, effort and need of daylight or company allow it."""
        clear = CLEAR_OF_BED.get(activity.effort, 0)
        if activity.task_type in (TaskType.WORK, TaskType.FOCUS):
            clear = max(clear, HOUR)
        parts = [self.marks.window(part) for part in activity.parts_of_day]
        gaps = _overlap(parts, [(0, self.marks.bed - clear)])
        # A block must keep room for a second task.
        roomy = [b.span for b in self.shape.blocks if b.span.minutes >= activity.minutes + 3 * STEP]
        gaps = _overlap(gaps, [(self.span.offset(s.start), self.span.offset(s.end)) for s in roomy])
        if activity.hours in CLOCK_HOURS:
            opens, closes = (minute - self.woke for minute in CLOCK_HOURS[activity.hours])
            gaps = _overlap(gaps, [(opens, closes), (opens + DAY_MINUTES, closes + DAY_MINUTES)])
        return gaps

    def _add(self, activity: CatalogActivity, priority: Priority, span: Span) -> None:
        tz = self.shape.tz
        start = wall(span.start, tz)
        # In an hour that occurs twice, the clock time alone would name the wrong instant.
        wish = start if instant_near(self.span, start, tz) == span.start else None
        proposal = ProposedTask(
            activity.title,
            activity.description,
            activity.task_type,
            priority,
            span.minutes,
            wish,
            activity.slug,
        )
        self.booked.append(PlacedTask(proposal, span))
        self._gaps.clear()


def _overlap(these: Sequence[Gap], those: Sequence[Gap]) -> list[Gap]:
    pairs = ((max(a, c), min(b, d)) for a, b in these for c, d in those)
    return [(start, end) for start, end in pairs if start < end]
