"""A day as it fills up. Times are real minutes from the midnight that begins its date."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, time
from functools import cached_property
from itertools import pairwise
from typing import Literal
from uuid import UUID

from routines.common.choices import Origin, Source
from routines.constraints.contents import Doable
from routines.planning.day.situation import Situation
from routines.plans.state import FitWarning, PlanState, TaskState
from routines.timing.busy_time import BusyTime, Event
from routines.timing.gaps import Gap, without
from routines.timing.local_time import (
    DAY_MINUTES,
    MINUTE,
    Span,
    local_instant,
    minute_of_day,
    next_five_minutes,
    wall,
)
from routines.timing.sleep_plan import WakingDay


@dataclass(frozen=True)
class Scope:
    """Which meals and suggestions of the stored plan are given up. A refit gives up none."""

    kind: Literal["day", "rest", "block", "refit"] = "day"
    block_id: UUID | None = None


class Clock:
    """Converts between instants and the minutes of one waking day."""

    def __init__(self, waking: WakingDay) -> None:
        self.waking, self.date, self.tz = waking, waking.day, waking.tz
        self.midnight = local_instant(self.date, time(), self.tz)
        self.wake, self.bed = self.gap(waking.span)
        self.naps = [self.gap(nap) for nap in waking.naps]

    def minute(self, instant: datetime) -> int:
        return (instant - self.midnight) // MINUTE

    def instant(self, minute: int) -> datetime:
        return self.midnight + minute * MINUTE

    def gap(self, span: Span) -> Gap:
        return self.minute(span.start), -((self.midnight - span.end) // MINUTE)

    def span(self, gap: Gap) -> Span:
        return Span(self.instant(gap[0]), self.instant(gap[1]))

    def reading(self, minute: int) -> int:
        """What the clock says then, in minutes from its own midnight."""
        return minute_of_day(wall(self.instant(minute), self.tz))

    def daily(self, opens: int, closes: int) -> list[Gap]:
        """The times around this day at which the clock is between two readings."""
        first = self.wake - self.reading(self.wake)
        return [
            (first + n * DAY_MINUTES + opens, first + n * DAY_MINUTES + closes) for n in (-1, 0, 1)
        ]

    def near(self, spans: Iterable[Span]) -> list[Gap]:
        start, end = self.waking.span.start, self.waking.span.end
        return [self.gap(span) for span in spans if span.start < end and span.end > start]

    def blocked(self, busy: BusyTime) -> list[Gap]:
        return [*self.near([*busy.spans, *(event.span for event in busy.all_day)]), *self.naps]


class Timetable(Clock):
    """`tasks` are settled. `earlier` are the stored ones that a step may keep, move or drop."""

    def __init__(
        self,
        situation: Situation,
        busy: BusyTime,
        waking: WakingDay,
        current: PlanState | None,
        scope: Scope,
        now: datetime,
    ) -> None:
        super().__init__(waking)
        self.situation, self.life, self.busy = situation, situation.life, busy
        self.current, self.scope = current, scope
        self.removed = current.removed if current else []
        self.is_import = bool(current and current.source == Source.IMPORT and scope.kind != "day")
        self.tasks: list[TaskState] = []
        self.earlier: list[TaskState] = []
        self.new: list[TaskState] = []
        self.warnings: list[FitWarning] = []
        self.edges = [self.wake, self.bed]
        self.today = now.astimezone(self.tz).date()
        # A day that is planned for the first time is planned whole, whatever the time is.
        long_ago = self.wake - 2 * DAY_MINUTES
        self.now = self.minute(now) if current else long_ago
        self.opens = self.minute(next_five_minutes(now)) if current else long_ago
        self._blocked = self.blocked(busy)
        self._taken: list[Gap] = []
        for block in current.blocks if current else ():
            is_given_up = scope.kind != "refit" and scope.block_id in (None, block.id)
            for task in block.tasks:
                self._sort_out(task.model_copy(), now, is_given_up=is_given_up)

    def _sort_out(self, task: TaskState, now: datetime, *, is_given_up: bool) -> None:
        is_theirs = task.origin in (Origin.ADDED, Origin.IMPORT) or task.span is None
        if task.stays(now) or (is_theirs and not is_given_up):
            self.tasks.append(task)
            self._taken += [self.gap(task.span)] if task.span else []
        elif task.span and (not is_given_up or task.origin == Origin.COMMITMENT):
            self.earlier.append(task)

    @cached_property
    def has_moved(self) -> bool:
        """Whether the day begins or ends at another time than the stored plan's."""
        if self.current is None or self.is_import:
            return self.current is None
        stored = self.current.waking.span if self.current.waking else self.current.span
        return (stored, self.current.tz) != (self.waking.span, self.tz)

    @cached_property
    def events(self) -> list[Event]:
        """Free events too, and those that break the sleep on either side."""
        events = (each for each in self.life.events if self._is_today(each))
        return sorted(events, key=lambda each: (each.span, each.summary))

    def _is_today(self, event: Event) -> bool:
        spans = [self.waking.span, *(self.waking.sleep if self.waking.other_parts else ())]
        span = Span(min(each.start for each in spans), max(each.end for each in spans))
        return event.span.overlaps(span) or span.start <= event.span.start < span.end

    @property
    def blocks(self) -> list[Gap]:
        return list(pairwise(self.edges))

    @property
    def open_spans(self) -> list[Gap]:
        """The blocks that may get new meals and suggestions."""
        only, old = self.scope.block_id, self.current.blocks if self.current else []
        if only or self.is_import:
            return [
                self.gap(block.span) for block in old if block.span and only in (None, block.id)
            ]
        return self.blocks

    def where(self, task: TaskState) -> Gap:
        assert task.span
        return self.gap(task.span)

    def awake(self, *, keeping: bool = False) -> list[Gap]:
        """What no task or nap has taken. Only a task being kept may start this very minute."""
        opens = max(self.wake, self.now if keeping else self.opens)
        return without([(opens, self.bed)], [*self._taken, *self.naps])

    def free(self, *, keeping: bool = False, margin: int = 0) -> list[Gap]:
        padded = [
            (start - margin, end + margin)
            for start, end in [*self._taken, *self._blocked]
            if margin
        ]
        return without(self.awake(keeping=keeping), [*self._blocked, *padded])

    def in_blocks(self, gaps: Iterable[Gap]) -> list[Gap]:
        return without(gaps, [(edge, edge) for edge in self.edges])

    def closed(self, thing: Doable) -> list[Gap]:
        return self.near(self.life.limits.closed_spans(thing, self.waking.span, self.tz))

    def book(self, task: TaskState, gap: Gap) -> None:
        task.starts_at, task.ends_at = self.instant(gap[0]), self.instant(gap[1])
        self.tasks.append(task)
        self._taken.append(gap)

    def warn(self, kind: str, message: str, ref: object = "") -> None:
        if (warning := FitWarning(kind=kind, message=message, ref=str(ref))) not in self.warnings:
            self.warnings.append(warning)
