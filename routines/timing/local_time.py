"""Wall-clock times, and the instants that they name across midnight and clock changes."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator, WithJsonSchema

MINUTE = timedelta(minutes=1)
DAY_MINUTES = 24 * 60
QUARTER = 15
# Outside these, a year is a slip.
YEARS = range(1970, 2200)

_NAMED = {"noon": time(12), "midday": time(12), "midnight": time(0), "24:00": time(0)}
_TIME = re.compile(
    r"(?P<hour>\d{1,2})(?:[:.](?P<minute>[0-5]\d)(?::[0-5]\d(?:\.\d+)?)?)?"
    r"\s*(?:(?P<half>[ap])\.?\s?m\.?)?"
)


def parse_time(text: str) -> time:
    """Read a 12- or 24-hour time, to the minute. A bare "7" is refused as ambiguous."""
    cleaned = text.strip().lower()
    if cleaned in _NAMED:
        return _NAMED[cleaned]
    if match := _TIME.fullmatch(cleaned):
        hour, minute = int(match["hour"]), int(match["minute"] or 0)
        if match["half"] and 1 <= hour <= 12:
            return time(hour % 12 + (12 if match["half"] == "p" else 0), minute)
        # "13:00 PM" and "00:30 AM" are redundant, but have only one reading.
        if match["minute"] and hour < 24 and match["half"] in (None, "p" if hour else "a"):
            return time(hour, minute)
    raise ValueError(f"{text[:40]!r} is not a time of day. Write it as 18:30 or 06:30 PM.")


def _read_time(value: object) -> time:
    return value if isinstance(value, time) else parse_time(str(value))


# JSON Schema's own `time` format needs seconds and an offset.
_CLOCK_SCHEMA = WithJsonSchema({"type": "string", "examples": ["18:30", "06:30 PM"]})
ClockTime = Annotated[time, BeforeValidator(_read_time), _CLOCK_SCHEMA]


def format_time(at: time) -> str:
    """The form "06:30 PM", whatever the process's locale."""
    return f"{at.hour % 12 or 12:02}:{at.minute:02} {'AM' if at.hour < 12 else 'PM'}"


def wall(instant: datetime, tz: ZoneInfo) -> time:
    return instant.astimezone(tz).time()


def clock_text(instant: datetime, tz: ZoneInfo) -> str:
    return format_time(wall(instant, tz))


def next_five_minutes(now: datetime) -> datetime:
    return now.replace(second=0, microsecond=0) + (5 - now.minute % 5) * MINUTE


def minute_of_day(at: time) -> int:
    return at.hour * 60 + at.minute


def clock_offset(minute: int, origin: int) -> int:
    """Minutes from `origin` to `minute` the short way round the clock; negative if earlier."""
    half = DAY_MINUTES // 2
    return (minute - origin + half) % DAY_MINUTES - half


@dataclass(frozen=True, order=True)
class Span:
    """From `start` up to `end`.

    Held in UTC, because Python subtracts and compares two times of one zone by the wall clock.
    """

    start: datetime
    end: datetime

    def __post_init__(self) -> None:
        if self.start.tzinfo is None or self.end.tzinfo is None:
            raise ValueError("A span's times need a time zone.")
        object.__setattr__(self, "start", self.start.astimezone(UTC))
        object.__setattr__(self, "end", self.end.astimezone(UTC))

    @property
    def minutes(self) -> int:
        return (self.end - self.start) // MINUTE

    def overlaps(self, other: "Span") -> bool:
        return max(self.start, other.start) < min(self.end, other.end)

    def contains(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end

    def label(self, tz: ZoneInfo) -> str:
        return f"{clock_text(self.start, tz)} - {clock_text(self.end, tz)}"

    def offset(self, instant: datetime) -> int:
        """Whole minutes from the start to `instant`."""
        return (instant - self.start) // MINUTE

    def part(self, first: int, last: int) -> "Span":
        """The span between two offsets."""
        return Span(self.start + first * MINUTE, self.start + last * MINUTE)


def local_instant(day: date, at: time, tz: ZoneInfo) -> datetime:
    """A time that occurs twice is the earlier one; one that is skipped moves on by the gap."""
    return datetime.combine(day, at.replace(fold=0), tz).astimezone(UTC)


def zoned(moment: date, tz: tzinfo) -> datetime:
    """A time with no offset is read in `tz`, and a date alone is its midnight there."""
    if not isinstance(moment, datetime):
        return datetime.combine(moment, time(), tz)
    return moment if moment.tzinfo else moment.replace(tzinfo=tz)


def minute_instant(day: date, minute: int, tz: ZoneInfo) -> datetime:
    """The instant at a wall-clock minute counted from `day`'s midnight: 1500 is 01:00 next day."""
    days, minute = divmod(minute, DAY_MINUTES)
    return local_instant(day + timedelta(days), time(*divmod(minute, 60)), tz)


def span_of(day: date, start: time, end: time, tz: ZoneInfo) -> Span:
    """From `start` on `day` to the next `end`."""
    last_day = day if end > start else day + timedelta(1)
    return Span(local_instant(day, start, tz), local_instant(last_day, end, tz))


def instant_near(span: Span, at: time, tz: ZoneInfo) -> datetime:
    """The first time that the clock reads `at` inside `span`, or else the nearest to it."""
    first_day = span.start.astimezone(tz).date()
    readings = [
        datetime.combine(first_day + timedelta(days), at.replace(fold=fold), tz)
        for days in (-1, 0, 1, 2)
        for fold in (0, 1)
    ]
    candidates = [
        reading.astimezone(UTC)
        for reading in readings
        if not reading.fold or wall(reading.astimezone(UTC), tz) == at
    ]
    return min(candidates, key=lambda c: (max(span.start - c, c - span.end, timedelta(0)), c))
