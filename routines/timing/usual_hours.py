"""The hours that a member keeps when nothing is in the way, and the sleep that they need."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, time
from zoneinfo import ZoneInfo

from routines.timing import nights_and_naps
from routines.timing.layouts import DEFAULT_HOURS, Hours, waking_hours
from routines.timing.local_time import Span

DEFAULT_NEED = 8 * 60
NIGHTS_FOR_A_HABIT = 3


@dataclass(frozen=True)
class UsualHours:
    """A date's own hours come first, then its weekday's (Monday is 0), then `daily`."""

    daily: Hours = DEFAULT_HOURS
    by_weekday: Mapping[int, Hours] = field(default_factory=dict)
    by_date: Mapping[date, Hours] = field(default_factory=dict)
    need_minutes: int | None = None

    def on(self, day: date) -> Hours:
        return self.by_date.get(day) or self.by_weekday.get(day.weekday(), self.daily)


def daily_hours(
    wake: time | None, bed: time | None, recorded: Sequence[Span], tz: ZoneInfo
) -> Hours:
    """The profile's hours. With none, those of several recorded nights, or else the default."""
    if wake is not None or bed is not None:
        return waking_hours(wake, bed)
    nights = nights_and_naps.recent_nights(nights_and_naps.group_sleeps(recorded, tz), date.max)
    if len(nights) < NIGHTS_FOR_A_HABIT:
        return DEFAULT_HOURS
    return nights_and_naps.usual_hours(nights, tz) or DEFAULT_HOURS
