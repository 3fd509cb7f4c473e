"""The outline of a good day: which roles it has, when, and which matter most.

Times are real minutes from waking, so one outline serves a lark and a night shift.
"""

from dataclasses import dataclass
from typing import Self

from routines.common.choices import PartOfDay, Priority, Readiness, Role, Zone
from routines.timing.day_blocks import DayShape
from routines.timing.local_time import QUARTER, minute_of_day, wall

HOUR = 60


@dataclass(frozen=True)
class RoleWindow:
    """Room for one activity, to start near `target` and lie between `opens` and `closes`."""

    role: Role
    priority: Priority
    target: int
    opens: int
    closes: int


@dataclass(frozen=True)
class Landmarks:
    lunch: int
    dinner: int
    bed: int

    @classmethod
    def of(cls, shape: DayShape) -> Self:
        woke, bed = minute_of_day(wall(shape.span.start, shape.tz)), shape.span.minutes
        lunch, dinner = min(bed * 3 // 8, 5 * HOUR + 30), bed - min(4 * HOUR, bed // 4)
        if 4 * HOUR <= woke <= 11 * HOUR and bed >= 12 * HOUR:
            # People who keep ordinary hours eat when those around them do.
            lunch = max(min(max(woke + lunch, 12 * HOUR), 13 * HOUR) - woke, 4 * HOUR + 30)
            usual = min(max(woke + dinner, 18 * HOUR + 30), 19 * HOUR + 30) - woke
            dinner = min(max(usual, lunch + 6 * HOUR), bed - 3 * HOUR)
        if dip := _block(shape, Zone.RECOVERY):
            # Lunch waits a little for the dip, and longer for a block that is plainly a break.
            patience = 2 * HOUR if dip[1] - dip[0] <= 90 else HOUR
            if 0 < dip[0] - lunch <= patience and dip[0] + 5 * HOUR <= bed:
                lunch = dip[0] + -(woke + dip[0]) % QUARTER
                dinner = max(dinner, min(lunch + 5 * HOUR, bed - 150))
        return cls(lunch - (woke + lunch) % QUARTER, dinner - (woke + dinner) % QUARTER, bed)

    def window(self, part: str) -> tuple[int, int]:
        """The parts overlap a little, as meals move around busy time."""
        if part == PartOfDay.MORNING:
            return 0, self.lunch + 30
        if part == PartOfDay.AFTERNOON:
            return self.lunch - HOUR, self.dinner + HOUR
        return self.dinner, self.bed


def outline(shape: DayShape, marks: Landmarks, readiness: Readiness) -> list[RoleWindow]:
    """In order of importance: when a block is full or busy, the later ones lose."""
    lunch, dinner, bed = marks.lunch, marks.dinner, marks.bed
    peak, peak_end = _block(shape, Zone.PEAK) or (2 * HOUR, lunch)
    dip, dip_end = _block(shape, Zone.RECOVERY) or (lunch, dinner)
    rest = max(lunch + 75, min((dip + dip_end) // 2, lunch + 2 * HOUR))
    focus = max(peak, HOUR)
    high, medium, low = Priority.HIGH, Priority.MEDIUM, Priority.LOW
    recovering = readiness == Readiness.RECOVERY
    openings = [
        RoleWindow(Role.BREAKFAST, high, min(45, focus - 30), 10, min(3 * HOUR, lunch - HOUR)),
        RoleWindow(Role.LUNCH, high, lunch, lunch - HOUR, min(lunch + 150, dinner - 2 * HOUR)),
        RoleWindow(Role.DINNER, high, dinner, dinner - HOUR, min(dinner + 150, bed - HOUR)),
        RoleWindow(Role.SLEEP, high, bed, bed - HOUR, bed),
        RoleWindow(Role.WAKE, medium, 0, 0, 45),
        RoleWindow(Role.FOCUS, medium if recovering else high, focus, peak, peak_end),
        RoleWindow(
            Role.WORKOUT, medium if recovering else high, dinner - 105, lunch + 2 * HOUR, dinner
        ),
        RoleWindow(Role.REST, high if recovering else medium, rest, lunch + 30, bed - 6 * HOUR),
        RoleWindow(Role.PRACTICE, medium, (rest + dinner) // 2 - HOUR, lunch, bed - HOUR),
        RoleWindow(Role.CONNECT, medium, dinner + HOUR, lunch, bed - HOUR),
        RoleWindow(Role.MOBILITY, medium, 15, 5, 2 * HOUR),
        RoleWindow(Role.PLAN, medium, focus - 15, 20, min(focus + 5, 4 * HOUR)),
        RoleWindow(Role.REFLECT, low, bed - 45, bed - 2 * HOUR, bed - 10),
        RoleWindow(Role.STROLL, medium, lunch + 35, lunch + 15, lunch + 3 * HOUR),
        RoleWindow(Role.PAUSE, low, focus + 75, focus + 30, peak_end),
        RoleWindow(Role.REST, medium, focus + 2 * HOUR, focus + HOUR, peak_end)
        if recovering
        else RoleWindow(Role.WORK, medium, focus + 105, focus + 30, peak_end),
        RoleWindow(Role.UNWIND, low, bed - 90, dinner + 30, bed - 20),
        RoleWindow(Role.SNACK, low, dinner - 165, lunch + 150, dinner - 90),
        RoleWindow(Role.PRACTICE, low, 90, HOUR, lunch),
    ]
    if not recovering:
        openings.append(RoleWindow(Role.ADMIN, low, rest + 45, lunch + HOUR, dinner))
    if lunch > 6 * HOUR + 30:
        openings.append(RoleWindow(Role.SNACK, low, lunch - 2 * HOUR, 3 * HOUR, lunch - HOUR))
    return openings


def _block(shape: DayShape, zone: Zone) -> tuple[int, int] | None:
    """The block that best represents a zone. A first or last block is never the afternoon dip."""
    peak = zone == Zone.PEAK
    blocks = [b for b in (shape.blocks if peak else shape.blocks[1:-1]) if b.zone == zone]
    if not blocks:
        return None
    span = max(blocks, key=lambda block: (block.energy or 0) * (1 if peak else -1)).span
    return shape.span.offset(span.start), shape.span.offset(span.end)
