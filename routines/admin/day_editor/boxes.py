"""The boxes of a timeline, and how they keep out of each other's way. Units are minutes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Generic, TypeVar

Part = TypeVar("Part")
# A shorter task is drawn this long, where there is room.
LEGIBLE_MINUTES = 10
# A line of a title is about as high as this.
LINE_MINUTES = 6
MOST_TITLE_LINES = 6
MOST_DROP = 10


@dataclass
class Box(Generic[Part]):
    part: Part
    start: int
    length: int
    lane: int = 0
    lanes: int = 1
    # Minutes by which it is drawn lower, to leave a short task or its own title in view.
    drop: int = 0
    # The minutes that it may fill, into which a long title can wrap.
    room: int = 0
    is_inside: bool = False

    @property
    def is_cramped(self) -> bool:
        return 0 < self.room < LEGIBLE_MINUTES

    @property
    def title_lines(self) -> int:
        return min(max((self.room - 2) // LINE_MINUTES, 1), MOST_TITLE_LINES)

    @property
    def end(self) -> int:
        return self.start + self.length


def share_lanes(parts: Sequence[Box[Part]]) -> None:
    """Put overlapping boxes side by side. Events, medication and imported tasks can overlap."""
    cluster: list[Box[Part]] = []
    ends: list[int] = []
    for part in sorted(parts, key=lambda each: each.start):
        if all(end <= part.start for end in ends):
            cluster, ends = [], []
        part.lane = next((n for n, end in enumerate(ends) if end <= part.start), len(ends))
        ends[part.lane : part.lane + 1] = [part.end]
        cluster.append(part)
        for each in cluster:
            each.lanes = len(ends)


def nest(boxes: Sequence[Box[Part]]) -> None:
    """A box well inside another, such as a meeting in a day's work, is drawn on top of it."""
    for box in boxes:
        box.is_inside = any(
            other.start + LEGIBLE_MINUTES <= box.start and box.end <= other.end for other in boxes
        )
    for is_inside in (False, True):
        share_lanes([box for box in boxes if box.is_inside == is_inside])


def keep_legible(tasks: Sequence[Box[Any]], busy: Sequence[Box[Any]], total: int) -> None:
    """Give each task, in order, room for a line of text, and move events' titles out from under."""
    for before, task in pairwise(tasks):
        if before.end <= task.start:
            needed = before.start + before.drop + LEGIBLE_MINUTES - task.start
            task.drop = min(max(needed, 0), MOST_DROP)
    for task in tasks:
        tops = [each.start + each.drop for each in (*tasks, *busy) if each.start >= task.end]
        bottom = min(tops, default=max(total, task.start + task.drop + LEGIBLE_MINUTES))
        # Only another task is worth being cramped for.
        if not any(each.start + each.drop == bottom for each in tasks):
            bottom = max(bottom, task.start + task.drop + LEGIBLE_MINUTES)
        task.room = max(bottom - task.start - task.drop, 1)
        task.is_inside = any(each.start < task.end and task.start < each.end for each in busy)
    for each in busy:
        title = each.start
        for task in tasks:
            bottom = max(task.end, task.start + task.drop + LEGIBLE_MINUTES)
            if task.start < title + LEGIBLE_MINUTES and title < bottom:
                title = bottom
        each.drop = title - each.start if title + LEGIBLE_MINUTES <= each.end else 0
