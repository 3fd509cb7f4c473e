"""Resolves a plan's times, which may lack AM or PM or an end, into minutes after midnight."""

from dataclasses import dataclass

from routines.plan_import.labels import names_late_hours, names_morning
from routines.plan_import.lines import LENGTH_OF_EACH
from routines.plan_import.parsed_plan import ParsedItem
from routines.timing.local_time import DAY_MINUTES
from routines.timing.parse_times import HALF_DAY, TimeRange, minutes_in

ASSUMED_MINUTES = 15
"""The length of a task that has a start and nothing after it to end it."""
LONGEST_PAUSE = 6 * 60
"""An earlier clock time is after midnight if it comes this soon; otherwise it is out of order."""
EARLIEST_MORNING = 4 * 60
LONGEST_TASK = 16 * 60
"""A longer one was written with its end before its start."""


@dataclass
class MinuteRange:
    start: int
    end: int | None


@dataclass
class BlockTimes:
    block: MinuteRange | None
    tasks: list[MinuteRange | None]


def timetable(blocks: list[ParsedItem]) -> tuple[list[BlockTimes], int]:
    """The times of each block and task, and how many tasks had to be given an end."""
    spans = [each.span for block in blocks for each in (block, *block.tasks) if each.span]
    clocks = [clock for span in spans for clock in (span.start, span.end) if clock]
    day = _Day(any(clock.minutes >= 13 * 60 and not clock.has_half for clock in clocks))
    times = [day.read(block) for block in blocks]
    starts = sorted(each.block.start for each in times if each.block)
    open_ended = 0
    for block, each in zip(blocks, times, strict=True):
        if each.block and each.block.end is None:
            each.block.end = next((start for start in starts if start > each.block.start), None)
        open_ended += _close_tasks(block, each)
        _close_block(each)
    return times, open_ended


class _Day:
    def __init__(self, on_24_hours: bool) -> None:
        self.on_24_hours = on_24_hours
        self.previous: MinuteRange | None = None

    def read(self, block: ParsedItem) -> BlockTimes:
        placed = self._next(block.span, block.title) if block.span else None
        tasks: list[MinuteRange | None] = []
        for task in block.tasks:
            if task.span is None:
                tasks.append(None)
            elif placed:
                tasks.append(self._near(task.span, placed))
            else:
                tasks.append(self._next(task.span, block.title))
        return BlockTimes(placed, tasks)

    def _next(self, span: TimeRange, block_name: str) -> MinuteRange:
        """The reading that suits the block's name and follows what came before."""
        is_late = names_late_hours(block_name)
        is_early = names_morning(block_name) and not is_late
        starts = span.starts(on_24_hours=self.on_24_hours)
        if self.previous is None:
            floor = HALF_DAY if is_late else EARLIEST_MORNING
            later = [start for start in starts if start >= floor]
        else:
            since, until = self.previous.start, self.previous.end or self.previous.start
            later = [start for start in starts if start >= since]
            later += [
                s + DAY_MINUTES for s in starts if since <= s + DAY_MINUTES <= until + LONGEST_PAUSE
            ]
            if is_early and since >= 13 * 60:
                later = [start for start in later if start % DAY_MINUTES < HALF_DAY]
            if is_late and since < HALF_DAY:
                later = [start for start in later if start >= HALF_DAY] or later
        self.previous = self._range(span, min(later or starts))
        return self.previous

    def _near(self, span: TimeRange, block: MinuteRange) -> MinuteRange:
        """The reading that lies in the block, or closest to it."""
        starts = span.starts(on_24_hours=self.on_24_hours)
        end = block.end or block.start
        options = starts + [start + DAY_MINUTES for start in starts]
        return self._range(span, min(options, key=lambda s: max(block.start - s, s - end, 0)))

    def _range(self, span: TimeRange, start: int) -> MinuteRange:
        length = span.length(start, on_24_hours=self.on_24_hours)
        return MinuteRange(start, start + length if length else None)


def _close_tasks(block: ParsedItem, times: BlockTimes) -> int:
    edges = [placed.start for placed in times.tasks if placed]
    edges += [times.block.end] if times.block and times.block.end else []
    open_ended = 0
    for task, placed in zip(block.tasks, times.tasks, strict=True):
        if placed is None or (placed.end is not None and placed.end - placed.start <= LONGEST_TASK):
            continue
        if stated := _stated_minutes(task):
            placed.end = placed.start + stated
            continue
        open_ended += 1
        room = min((edge - placed.start for edge in edges if edge > placed.start), default=None)
        titled = minutes_in(LENGTH_OF_EACH.sub("", task.title))
        placed.end = placed.start + min(filter(None, (room, titled)), default=ASSUMED_MINUTES)
    return open_ended


def _close_block(times: BlockTimes) -> None:
    """A block with no times of its own spans its tasks."""
    tasks = [placed for placed in times.tasks if placed]
    if times.block is None and tasks:
        times.block = MinuteRange(min(placed.start for placed in tasks), None)
    if times.block and times.block.end is None:
        ends = [placed.end for placed in tasks if placed.end and placed.end > times.block.start]
        times.block.end = max(ends, default=times.block.start + ASSUMED_MINUTES)


def _stated_minutes(task: ParsedItem) -> int | None:
    text = task.fields.get("minutes", "")[:40]
    minutes = minutes_in(text) or minutes_in(f"{text} min")
    return minutes if minutes and minutes < DAY_MINUTES else None
