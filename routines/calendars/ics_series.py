"""The versions and changed occurrences that share a UID, as the fields that are stored."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from typing import Any
from zoneinfo import ZoneInfo

from icalendar import Calendar, Event

from routines.calendars.ics_clocks import on_clock_of
from routines.calendars.ics_event import LONGEST_SUMMARY, is_busy, listed, wall_time
from routines.calendars.recurrence import expand
from routines.calendars.recurrence_limits import RuleChecker
from routines.timing.local_time import zoned

LONGEST_UID = 255


@dataclass(frozen=True)
class ParsedEvent:
    """The fields of a `CalendarEvent`."""

    uid: str
    summary: str
    starts_at: datetime
    ends_at: datetime
    is_floating: bool
    is_all_day: bool
    is_busy: bool
    sequence: int = 0
    recurrence: str = ""
    repeats_until: datetime | None = None


def series_in(uid: str, events: list[Event], home: ZoneInfo) -> Iterator[tuple[str, list[Event]]]:
    """The newest version of an event, followed by its changed occurrences.

    Different events that share a UID, and occurrences sent without their series, stand alone.
    """
    events = sorted(events, key=lambda event: -_sequence(event))
    changes = [event for event in events if "RECURRENCE-ID" in event]
    versions = [event for event in events if "RECURRENCE-ID" not in event]
    if versions:
        yield short(uid), [versions[0], *(_aligned(each, versions[0], home) for each in changes)]
    alone = [e for e in versions[1:] if _sequence(e) == _sequence(versions[0])]
    for event in reversed(alone if versions else changes):
        if not versions or event.start != versions[0].start:
            single = event.copy()
            when: Any = single.pop("RECURRENCE-ID", None) or event["DTSTART"]
            yield short(f"{uid}/{when.to_ical().decode()}"), [single]


def with_changes(recurrence: str, changes: list[Event], home: ZoneInfo) -> list[Event]:
    """A stored series, with occurrences that came later. Of two versions, the newer stays."""
    stored: list[Any] = Calendar.from_ical(recurrence.encode()).subcomponents
    first, zone = stored[0], getattr(stored[0].start, "tzinfo", None) or UTC
    by_date = {
        zoned(each["RECURRENCE-ID"].dt, zone).astimezone(UTC): each
        for each in sorted(
            [*stored[1:], *(_aligned(c, first, home) for c in changes)], key=_sequence
        )
    }
    return [first, *(by_date[when] for when in sorted(by_date))]


def changes_after(recurrence: str, sequence: int) -> list[Event]:
    """The changed occurrences of a stored series that are newer than that version of it."""
    stored: list[Any] = Calendar.from_ical(recurrence.encode()).subcomponents
    return [change for change in stored[1:] if _sequence(change) > sequence]


def short(uid: str) -> str:
    return uid if len(uid) <= LONGEST_UID else sha256(uid.encode()).hexdigest()


def _sequence(event: Event) -> int:
    return int(event.get("SEQUENCE", 0))


def _aligned(change: Any, first: Event, home: ZoneInfo) -> Any:
    old = change["RECURRENCE-ID"]
    if (moment := on_clock_of(first.start, old.dt, home)) is not old.dt:
        del change["RECURRENCE-ID"]
        change.add("RECURRENCE-ID", moment, {k: v for k, v in old.params.items() if k == "RANGE"})
    return change


def parsed_event(uid: str, series: list[Event], rules: RuleChecker) -> ParsedEvent:
    first = series[0]
    is_floating = getattr(first.start, "tzinfo", None) is None
    recurs = len(series) > 1 or "RRULE" in first or "RDATE" in first
    until = _repeats_until(series, rules) if recurs else None
    event = ParsedEvent(
        uid=uid,
        summary=str(first.get("SUMMARY", ""))[:LONGEST_SUMMARY],
        starts_at=zoned(first.start, UTC).astimezone(UTC),
        ends_at=zoned(first.end, UTC).astimezone(UTC),
        is_floating=is_floating,
        is_all_day=not isinstance(first.start, datetime),
        is_busy=is_busy(first),
        sequence=_sequence(first),
        recurrence=_as_text(series) if recurs else "",
        repeats_until=until,
    )
    if recurs:
        # A series that cannot be expanded must fail here, and not when a day is planned.
        start = event.starts_at
        expand(event.recurrence, start, start + timedelta(days=1))
    return event


def _repeats_until(series: list[Event], rules: RuleChecker) -> datetime | None:
    """A time after which the series is surely over, so that planning need not expand it."""
    starts: list[Any] = []
    for event in series:
        start = wall_time(event.start)
        starts += [start, *(rules.last_start(rule, start) for rule in listed(event, "RRULE"))]
        starts += [wall_time(end or extra) for extra, end in event.rdates]
    if None in starts or any("RANGE" in event["RECURRENCE-ID"].params for event in series[1:]):
        return None
    longest = max(wall_time(event.end) - wall_time(event.start) for event in series)
    last: datetime = max(starts)
    if last.year + longest.days // 365 > 9000:
        return None
    return last.replace(tzinfo=UTC) + longest + timedelta(days=2)


def _as_text(series: list[Event]) -> str:
    calendar = Calendar()
    calendar.subcomponents.extend(series)
    return bytes(calendar.to_ical()).decode()
