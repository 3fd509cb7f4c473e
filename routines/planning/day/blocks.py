"""The day's blocks: their edges, their energy, and the tasks that fall in each."""

from bisect import bisect_right
from collections.abc import Sequence

from routines.catalog.block_purposes import STOCK_PURPOSES, describe_block
from routines.common.choices import Zone
from routines.planning.day.timetable import Timetable
from routines.plans.state import BlockState, CurvePoint
from routines.timing.day_blocks import (
    Energy,
    cut_day,
    estimated_energy,
    fixed_edges,
    quarters,
    timeline_energy,
)
from routines.timing.gaps import common, total
from routines.timing.layouts import MIN_BLOCK_MINUTES, STANDARD
from routines.timing.local_time import DAY_MINUTES

MOSTLY = 0.75


class Blocks:
    """Making them sets the timetable's edges."""

    def __init__(self, day: Timetable) -> None:
        self.day, self.specs = day, day.life.layout or STANDARD
        self.old = day.current.blocks if day.current else []
        self.energy_source, self.energy = _energy(day)
        self.are_kept = day.is_import or self._can_keep()
        if self.are_kept:
            self.states = [block.model_copy(update={"tasks": []}) for block in self.old]
            day.edges = self._stored_edges()
        else:
            self.states = self._fresh()
            cuts = cut_day(self.specs, day.waking.span, day.tz, self.energy)
            day.edges = [day.wake + cut for cut in cuts]

    @property
    def curve(self) -> list[CurvePoint]:
        points = zip(quarters(self.day.waking.span), self.energy.levels, strict=False)
        return [CurvePoint(at=at, level=round(level)) for at, level in points]

    @property
    def source(self) -> str:
        day = self.day
        if self.are_kept and day.current:
            return day.current.timing_source
        if day.life.layout or day.situation.timeline:
            return "layout" if day.life.layout else "timeline"
        return day.life.hours_source

    def _can_keep(self) -> bool:
        """Edges hold while the day's hours and layout do. Those that a person set hold longer."""
        day, current = self.day, self.day.current
        if current is None or current.tz != day.tz or not all(block.span for block in self.old):
            return False
        inner = self._stored_edges()[1:-1]
        fits = all(
            day.wake + MIN_BLOCK_MINUTES <= at <= day.bed - MIN_BLOCK_MINUTES for at in inner
        )
        if day.scope.kind in ("rest", "block"):
            return fits or not day.has_moved
        if len(self.old) != len(self.specs):
            return False
        if any(block.has_pinned_times for block in self.old):
            return fits or not day.has_moved
        fixed = fixed_edges(self.specs, day.waking.span, day.tz)
        return (
            day.scope.kind == "refit"
            and not day.has_moved
            and (current.timing_source == "layout") == bool(day.life.layout)
            and all(map(self._is_alike, range(len(self.old))))
            and all(inner[edge - 1] == day.wake + at for edge, at in fixed.items())
        )

    def _is_alike(self, n: int) -> bool:
        old, spec = self.old[n], self.specs[n]
        return old.has_pinned_text or (old.name, old.zone_type) == (spec.name, spec.zone)

    def _stored_edges(self) -> list[int]:
        day, spans = self.day, [self.day.gap(block.span) for block in self.old if block.span]
        if day.is_import:
            return sorted({at for span in spans for at in span}) or [day.wake, day.bed]
        first = spans[0][0] if self.old[0].has_pinned_times and not day.has_moved else day.wake
        last = spans[-1][1] if self.old[-1].has_pinned_times and not day.has_moved else day.bed
        return [first, *(start for start, _ in spans[1:]), last]

    def _fresh(self) -> list[BlockState]:
        return [
            self.old[n].model_copy(update={"tasks": [], "has_pinned_times": False})
            if len(self.old) == len(self.specs) and self._is_alike(n)
            else BlockState(name=spec.name, zone_type=spec.zone.value)
            for n, spec in enumerate(self.specs)
        ]

    def make_room(self) -> None:
        """Shift the edges as little as it takes for each task so far to lie inside one block."""
        day = self.day
        if day.is_import:
            return
        tasks = [day.where(task) for task in day.tasks if task.span]
        start = min([day.edges[0], *(first for first, _ in tasks)])
        # Tasks that were kept from other hours must not make a day of more than 24.
        kept = [day.where(task)[0] for task in day.tasks if task.span and not task.is_medication]
        end = min(day.edges[-1], min([day.wake, *kept]) + max(DAY_MINUTES, day.bed - day.wake))
        end = max([end, *(last for _, last in tasks)])
        edges, inner = [start], day.edges[1:-1]
        shortest = min(MIN_BLOCK_MINUTES, (end - start) // (len(inner) + 1))
        for n, edge in enumerate(inner):
            earliest, latest = edges[-1] + shortest, end - (len(inner) - n) * shortest
            aim = min(max(edge, earliest), latest)
            options = [aim, *(at for task in tasks for at in task if earliest <= at <= latest)]
            clear = [at for at in options if not any(first < at < last for first, last in tasks)]
            edges.append(min(clear, key=lambda at: (abs(at - aim), at), default=aim))
        day.edges = [*edges, end]
        day.bed = min(day.bed, end)

    def filled(self, *, is_day_off: bool) -> list[BlockState]:
        day = self.day
        if not day.is_import:
            for n, (block, gap) in enumerate(zip(self.states, day.blocks, strict=True)):
                block.starts_at, block.ends_at = day.instant(gap[0]), day.instant(gap[1])
                if self._needs_words(block):
                    words = describe_block(self._kind(n, is_day_off), day.situation.readiness.mode)
                    block.purpose, block.why_it_matters = words
        homes = {task.id: n for n, block in enumerate(self.old) for task in block.tasks}
        places = {task.id: n for block in self.old for n, task in enumerate(block.tasks)}
        for task in sorted(day.tasks, key=lambda task: places.get(task.id, len(places))):
            if task.id in homes and (day.is_import or not task.starts_at):
                home = self.states[homes[task.id] * len(self.states) // len(self.old)]
            else:
                home = _home(self.states, day, day.where(task)[0] if task.span else day.wake)
            home.tasks.append(task)
        for block in self.states:
            block.sort_tasks()
        return self.states

    def is_given_up(self, block: BlockState) -> bool:
        scope = self.day.scope
        is_ahead = block.ends_at is not None and self.day.minute(block.ends_at) > self.day.now
        return scope.kind != "refit" and scope.block_id in (None, block.id) and is_ahead

    def _needs_words(self, block: BlockState) -> bool:
        if block.has_pinned_text:
            return False
        return (
            not block.purpose
            or block.purpose in STOCK_PURPOSES
            or self.is_given_up(block)
            or not self.day.life.limits.allows_text(
                "", f"{block.purpose}\n{block.why_it_matters}", ""
            )
        )

    def _kind(self, n: int, is_day_off: bool) -> str:
        day, zone = self.day, self.states[n].zone_type
        block = [day.blocks[n]]
        if total(common(block, day.near(day.busy.spans))) >= MOSTLY * total(block):
            return "busy"
        if zone == Zone.PEAK:
            return "leisure" if is_day_off else "peak"
        ends = {0: "start", len(self.states) - 1: "close"}
        return ends.get(n, "dip" if zone == Zone.RECOVERY else "steady")


def _home(blocks: Sequence[BlockState], day: Timetable, start: int) -> BlockState:
    timed = [(day.minute(block.starts_at), block) for block in blocks if block.starts_at]
    index = bisect_right([at for at, _ in timed], start) - 1
    return timed[max(index, 0)][1] if timed else blocks[0]


def _energy(day: Timetable) -> tuple[str, Energy]:
    situation, span = day.situation, day.waking.span
    if situation.timeline:
        return "timeline", timeline_energy(situation.timeline, span, day.tz)
    if day.life.hours_source == "default" or day.is_import:
        return "", Energy()
    energy = estimated_energy(span, day.tz, day.life.hours.on(day.date), situation.slept)
    return "sleep" if situation.slept else "profile", energy
