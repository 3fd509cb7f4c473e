"""When a row's sleep began and ended, from its cells and its zone."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo

from holistic.tables import TableError, has_time_of_day
from holistic.tables.dates import is_counted, not_a_date
from holistic.tables.rows import quoted
from holistic.timezones import zone_name
from routines.sleep.layouts import ExportLayout
from routines.sleep.merge_records import sleep_span
from routines.timing.local_time import MINUTE, Span
from routines.timing.parse_times import parse_time

_OFFSET = re.compile(r"(?:UTC|GMT)?(?:Z|([+-])([01]?\d)(?::?([0-5]\d))?)", re.IGNORECASE)
_LONGEST_CLOCK = len("12:00:00.000 a.m.")


@dataclass(frozen=True, slots=True)
class RowTimes:
    start: str
    end: str
    date: str
    zone: str

    def span(self, layout: ExportLayout, moments: dict[str, datetime], tz: ZoneInfo) -> Span:
        """`moments` are the table's dates. Raises ValueError with the cause."""
        if not (self.start and self.end):
            lacking = "end" if self.start else "start" if self.end else "start or end"
            raise ValueError(f"it has no {lacking}")
        if (bed := clock_in(self.start)) and (wake := clock_in(self.end)) and self.date:
            start, end = _on_date(_moment(self.date, moments), bed, wake, layout)
        else:
            start, end = _moment(self.start, moments), _moment(self.end, moments)
            self._require_times_of_day(start, end)
        if start.tzinfo and end.tzinfo:
            return sleep_span(start, end, tz)
        return sleep_span(start, end, UTC if layout.is_utc else _zone(self.zone) or tz)

    def offset_abroad(self, span: Span, moments: dict[str, datetime], tz: ZoneInfo) -> int | None:
        """The row's own offset in minutes, if that is not the one of `tz`.

        A time in UTC with no zone beside it says nothing of where the member was.
        """
        written = moments[self.end].utcoffset() if self.end in moments else None
        with suppress(ValueError):
            if zone := _zone(self.zone):
                written = span.end.astimezone(zone).utcoffset()
            elif not written:
                return None
        if written is None or written == span.end.astimezone(tz).utcoffset():
            return None
        return written // MINUTE

    def _require_times_of_day(self, start: datetime, end: datetime) -> None:
        # A whole serial number is midnight, if the other one has a time.
        is_timed = start.time() != time.min or end.time() != time.min
        for text in (self.start, self.end):
            if not has_time_of_day(text) and not (is_timed and is_counted(text)):
                raise ValueError(f"{quoted(text)} has no time of day")


def clock_in(text: str) -> time | None:
    """If the cell is a time of day alone."""
    if len(text) <= _LONGEST_CLOCK and "-" not in text:
        with suppress(ValueError):
            return parse_time(text)
    return None


def _moment(text: str, moments: dict[str, datetime]) -> datetime:
    if text not in moments:
        raise ValueError(not_a_date(text))
    return moments[text]


def _on_date(
    day: datetime, bed: time, wake: time, layout: ExportLayout
) -> tuple[datetime, datetime]:
    start, end = (datetime.combine(day, clock) for clock in (bed, wake))
    if layout.date_means is None:
        raise TableError(
            "The times have no dates of their own. Say whether a row's date is that of the evening "
            "or of the morning: send date_means as bedtime or waking.",
            code="ambiguous_date",
        )
    one_day = timedelta(days=1)
    if layout.date_means == "waking":
        return start - one_day * (bed > wake), end
    # Going to bed at 00:30 belongs to the evening before.
    start += one_day * (bed < time(6))
    return start, datetime.combine(start, wake) + one_day * (bed > wake)


@lru_cache(maxsize=100)
def _zone(text: str) -> tzinfo | None:
    if found := _OFFSET.fullmatch(text):
        offset = timedelta(hours=int(found[2] or 0), minutes=int(found[3] or 0))
        return timezone(-offset if found[1] == "-" else offset)
    try:
        return ZoneInfo(zone_name(text)) if text else None
    except ValueError:
        raise ValueError(f"{quoted(text)} is not a known time zone") from None
