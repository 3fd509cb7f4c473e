"""The hours that a member has stated, which may differ by day of the week."""

from collections.abc import Sequence
from datetime import time
from typing import Annotated, Any, Literal, get_args
from zoneinfo import ZoneInfo

from pydantic import BaseModel, BeforeValidator, ConfigDict

from holistic.errors import Invalid
from routines.common.weekdays import WEEKDAY_NAMES, weekday_named
from routines.models import Profile
from routines.timing.layouts import Hours, check_waking_hours, waking_hours
from routines.timing.local_time import Span
from routines.timing.parse_times import ClockTime
from routines.timing.usual_hours import UsualHours, daily_hours

DayKey = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
DAY_KEYS: tuple[DayKey, ...] = get_args(DayKey)


class DayHours(BaseModel):
    """A time left out is the profile's own. Bed is at the end of that day, even past midnight."""

    model_config = ConfigDict(extra="forbid")

    wake_time: ClockTime | None = None
    bed_time: ClockTime | None = None


def _by_short_name(days: Any) -> Any:
    if not isinstance(days, dict):
        return days
    found = {}
    for name, hours in days.items():
        if (weekday := weekday_named(str(name))) is None:
            raise ValueError(f"{str(name)[:20]!r} is no day. Use {', '.join(DAY_KEYS)}")
        if DAY_KEYS[weekday] in found:
            raise ValueError(f"{WEEKDAY_NAMES[weekday]} is given twice")
        found[DAY_KEYS[weekday]] = {} if hours is None else hours
    return found


WeeklyHours = Annotated[dict[DayKey, DayHours], BeforeValidator(_by_short_name)]


def stored_form(weekly: dict[DayKey, DayHours]) -> dict[str, dict[str, str]]:
    days = {
        key: {name: f"{at:%H:%M}" for name, at in weekly[key] if at is not None}
        for key in DAY_KEYS
        if key in weekly
    }
    return {key: times for key, times in days.items() if times}


def hours_on(profile: Profile, weekday: int) -> Hours:
    """Monday is 0."""
    return waking_hours(*_times_on(profile, weekday))


def usual_hours(profile: Profile, recorded: Sequence[Span], tz: ZoneInfo) -> UsualHours:
    """As the pure value that planning takes. Recorded sleep counts where no hours are stated."""
    own = [weekday for weekday, key in enumerate(DAY_KEYS) if key in profile.weekly_hours]
    return UsualHours(
        daily=daily_hours(profile.wake_time, profile.bed_time, recorded, tz),
        by_weekday={weekday: hours_on(profile, weekday) for weekday in own},
        need_minutes=round(profile.sleep_hours * 60) if profile.sleep_hours else None,
    )


def check_hours(profile: Profile) -> None:
    try:
        check_waking_hours(profile.wake_time, profile.bed_time)
    except ValueError as error:
        raise Invalid({"bed_time": str(error)}) from None
    for weekday, key in enumerate(DAY_KEYS):
        try:
            check_waking_hours(*_times_on(profile, weekday))
        except ValueError as error:
            message = f"{WEEKDAY_NAMES[weekday]} is too short. {error}"
            raise Invalid({f"weekly_hours.{key}.bed_time": message}) from None


def own_times(profile: Profile, weekday: int) -> dict[str, time]:
    """The `wake_time` and `bed_time` that are set for this weekday alone."""
    stored = profile.weekly_hours.get(DAY_KEYS[weekday], {})
    return {name: time.fromisoformat(text) for name, text in stored.items()}


def _times_on(profile: Profile, weekday: int) -> tuple[time | None, time | None]:
    own = own_times(profile, weekday)
    return own.get("wake_time", profile.wake_time), own.get("bed_time", profile.bed_time)
