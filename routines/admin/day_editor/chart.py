"""Lays a day out for drawing. A position is the real minutes since the top of the chart."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import pairwise
from math import ceil
from typing import NamedTuple

from routines.admin.day_editor.agenda import Fixed
from routines.admin.day_editor.boxes import Box, Part, keep_legible, nest, share_lanes
from routines.common.choices import CheckInStatus
from routines.common.limits import MIN_TASK_MINUTES
from routines.plans.editing.apply_changes import USUAL_LENGTH
from routines.plans.state import BlockState, PlanState, TaskState
from routines.timing.local_time import MINUTE, QUARTER, Span


class Mark(NamedTuple):
    minute: int
    at: datetime


class Edge(NamedTuple):
    """Where a block starts or ends. Two blocks that touch share one."""

    minute: int
    before: BlockState | None
    after: BlockState | None


@dataclass(frozen=True)
class DayChart:
    state: PlanState
    fixed: Sequence[Fixed]

    @cached_property
    def span(self) -> Span | None:
        """The plan's hours, widened to whole quarters. None if an imported plan has no times."""
        if (day := self.state.span) is None:
            return None
        ends = [span.end for span in map(_drawn_span, self.state.tasks()) if span]
        origin = day.start.replace(minute=day.start.minute // QUARTER * QUARTER, second=0)
        quarters = ceil(Span(origin, max([day.end, *ends])).minutes / QUARTER)
        return Span(origin, origin + max(quarters, 1) * QUARTER * MINUTE)

    @property
    def _quarters(self) -> list[Mark]:
        if (span := self.span) is None:
            return []
        return [Mark(m, span.start + m * MINUTE) for m in range(0, span.minutes + 1, QUARTER)]

    @property
    def hours(self) -> list[Mark]:
        return [mark for mark in self._quarters if mark.at.astimezone(self.state.tz).minute == 0]

    @cached_property
    def blocks(self) -> list[Box[BlockState]]:
        return [self._place(block, block.span) for block in self.state.blocks if block.span]

    @property
    def edges(self) -> Iterator[Edge]:
        for before, after in pairwise([None, *self.blocks, None]):
            if before and after and before.end == after.start:
                yield Edge(after.start, before.part, after.part)
                continue
            if before:
                yield Edge(before.end, before.part, None)
            if after:
                yield Edge(after.start, None, after.part)

    @property
    def midnights(self) -> list[Mark]:
        """Where the date changes. A clock change may skip midnight itself."""
        dates = [(mark, mark.at.astimezone(self.state.tz).date()) for mark in self._quarters]
        return [mark for (_, was), (mark, on) in pairwise(dates) if on != was]

    @cached_property
    def _boxes(self) -> tuple[list[Box[TaskState]], list[Box[Fixed]]]:
        if (span := self.span) is None:
            return [], []
        tasks = [self._place(t, drawn) for t in self.state.tasks() if (drawn := _drawn_span(t))]
        busy = [
            self._place(each, Span(max(each.span.start, span.start), min(each.span.end, span.end)))
            for each in self.fixed
            if each.is_busy and each.span.overlaps(self.state.span or span)
        ]
        tasks.sort(key=lambda each: each.start)
        share_lanes(tasks)
        nest(busy)
        keep_legible(tasks, busy, span.minutes)
        return tasks, busy

    @property
    def tasks(self) -> list[Box[TaskState]]:
        return self._boxes[0]

    @property
    def busy(self) -> list[Box[Fixed]]:
        """Events, commutes and sleep within the chart. Tasks are drawn over them."""
        return self._boxes[1]

    @property
    def above(self) -> list[Fixed]:
        """The sleep before the day, and the events that leave its time free."""
        drawn = [*(box.part for box in self.busy), *self.below]
        return [each for each in self.fixed if each not in drawn]

    @property
    def below(self) -> list[Fixed]:
        day = self.state.span
        return [each for each in self.fixed if day and each.span.start >= day.end]

    @property
    def untimed(self) -> list[tuple[BlockState, list[TaskState]]]:
        """What an imported plan left without a time, by block."""
        loose = [(b, [t for t in b.tasks if not t.starts_at]) for b in self.state.blocks]
        return [(block, tasks) for block, tasks in loose if tasks or not block.span]

    @cached_property
    def energy(self) -> list[tuple[int, int]]:
        """Pairs of minute and level."""
        if (span := self.span) is None:
            return []
        points = [(span.offset(point.at), point.level) for point in self.state.energy_curve]
        inside = [(minute, level) for minute, level in points if 0 <= minute < span.minutes]
        # Each level is a quarter hour's, so the last one lasts that long too.
        return inside + [(minute + QUARTER, level) for minute, level in inside[-1:]]

    @property
    def done(self) -> int:
        reports = [task.check_in for task in self.state.tasks() if task.check_in]
        return sum(report.status == CheckInStatus.COMPLETED for report in reports)

    @property
    def total(self) -> int:
        return sum(len(block.tasks) for block in self.state.blocks)

    def _place(self, part: Part, span: Span) -> Box[Part]:
        origin = self.span or span
        return Box(part, origin.offset(span.start), max(span.minutes, MIN_TASK_MINUTES))


def _drawn_span(task: TaskState) -> Span | None:
    start = task.starts_at
    return Span(start, task.ends_at or start + USUAL_LENGTH) if start else None
