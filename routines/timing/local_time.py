"""Wall-clock times, and the instants that they name across midnight and clock changes."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo

MINUTE = timedelta(minutes=1)
DAY = timedelta(days=1)
HOUR = 60
DAY_MINUTES = 24 * HOUR
QUARTER = 15
# A year outside this range is taken to be a typing mistake.
YEARS = range(1970, 2200)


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
