"""Reading the times in a change as instants of one plan's day."""

from datetime import UTC, datetime, time
from zoneinfo import ZoneInfo

from holistic.errors import Invalid
from routines.plans.editing.requests import Retiming
from routines.plans.state import Timed
from routines.timing.local_time import Span, format_time, instant_near, local_instant, wall


def new_times(
    change: Retiming, old: Timed, *, near: Span, tz: ZoneInfo
) -> tuple[datetime | None, datetime | None]:
    """The start and end that `change` asks for; None for one that it leaves as it was."""
    start = _instant("start_time", change.start_time, change.starts_at, old.starts_at, near, tz)
    end = _instant("end_time", change.end_time, change.ends_at, old.ends_at, near, tz)
    begins = start or old.starts_at
    if end and begins and end <= begins and change.ends_at is None:
        # When clocks go back, an end in the repeated hour means its second occurrence.
        end = end.astimezone(tz).replace(fold=1).astimezone(UTC)
    return start, end


def _instant(
    field: str,
    local: time | None,
    full: datetime | None,
    old: datetime | None,
    near: Span,
    tz: ZoneInfo,
) -> datetime | None:
    if full is not None:
        if full.tzinfo is None:
            full = _existing(field, local_instant(full.date(), full.time(), tz), full.time(), tz)
        full = full.astimezone(UTC)
    if local is not None and old is not None and wall(old, tz) == local:
        local = None
    if full is not None and full != old:
        if local is not None and wall(full, tz) != local:
            raise Invalid({field: "This disagrees with the full time given beside it."})
        return full
    return None if local is None else _existing(field, instant_near(near, local, tz), local, tz)


def _existing(field: str, instant: datetime, local: time, tz: ZoneInfo) -> datetime:
    if wall(instant, tz) != local:
        raise Invalid({field: f"The clocks skip {format_time(local)} on that day in {tz.key}."})
    return instant
