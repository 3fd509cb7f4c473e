"""Reads an iCalendar file into one `ParsedEvent` for each event or series of events."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from hashlib import sha256
from typing import Any
from zoneinfo import ZoneInfo

from icalendar import Calendar, Event

from holistic.errors import TooLarge
from routines.calendars.feed import UID_SUFFIX
from routines.calendars.ics_event import (
    LONGEST_SUMMARY,
    MALFORMED,
    EventNormaliser,
    is_busy,
    listed,
    wall_time,
)
from routines.calendars.ics_scanner import MAX_BYTES, IcsComponent, fault, scan
from routines.calendars.ics_time_zones import Zones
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
    recurrence: str = ""
    repeats_until: datetime | None = None


@dataclass(frozen=True)
class ParsedCalendar:
    events: list[ParsedEvent]
    cancelled: set[str]


def read_calendar(
    content: bytes,
    home: ZoneInfo,
    today: date,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
    check: Callable[[], None] = lambda: None,
) -> ParsedCalendar:
    """Any fault refuses the whole file. Events from our own feed are left out.

    `check` is called often, and may raise to stop.
    """
    if len(content) > MAX_BYTES:
        raise TooLarge(f"A calendar file can be {MAX_BYTES >> 20} MB.")
    found = scan(content, check)
    default_zone = None
    with suppress(KeyError, ValueError, OSError):
        default_zone = ZoneInfo(found.default_zone)
    normaliser = EventNormaliser(Zones(found.zones, home, today, check), default_zone)
    by_uid: dict[str, list[IcsComponent]] = defaultdict(list)
    for part in found.events:
        by_uid[_uid(part)].append(part)
    rules, parsed, cancelled = RuleChecker(today, check), {}, set()
    for done, (uid, parts) in enumerate(by_uid.items()):
        on_progress(done, len(by_uid))
        if uid.endswith(UID_SUFFIX):
            continue
        events = []
        for part in parts:
            check()
            with _blaming(part):
                events.append(normaliser.event(part))
        for key, series in _series(uid, events):
            if series[0].get("STATUS") == "CANCELLED":
                cancelled.add(key)
                continue
            with _blaming(parts[0]):
                parsed[key] = parsed_event(key, series, rules)
    return ParsedCalendar(list(parsed.values()), cancelled)


@contextmanager
def _blaming(part: IcsComponent) -> Iterator[None]:
    try:
        yield
    except TooLarge as error:
        raise TooLarge(f"Line {part.line}: This event is refused. {error.detail}") from None
    except ValueError as error:
        cause = str(error)[:200].rstrip(".")
        raise fault(part.line, f"This event cannot be read: {cause}.") from None
    except MALFORMED:
        raise fault(part.line, "This event's dates, zone or rule are malformed.") from None


def _uid(part: IcsComponent) -> str:
    given = (line.partition(":")[2] for line in part.lines if line[:4].upper() in ("UID:", "UID;"))
    return next(given, "") or sha256(part.text).hexdigest()


def _series(uid: str, events: list[Event]) -> Iterator[tuple[str, list[Event]]]:
    """The newest version of an event, followed by its changed occurrences.

    Different events that share a UID, and occurrences sent without their series, stand alone.
    """
    events = sorted(events, key=lambda event: -int(event.get("SEQUENCE", 0)))
    changes = [event for event in events if "RECURRENCE-ID" in event]
    versions = [event for event in events if "RECURRENCE-ID" not in event]
    if versions:
        yield _short(uid), [versions[0], *changes]
    alone = [e for e in versions[1:] if e.get("SEQUENCE") == versions[0].get("SEQUENCE")]
    for event in reversed(alone if versions else changes):
        if not versions or event.start != versions[0].start:
            when: Any = event.pop("RECURRENCE-ID", None) or event["DTSTART"]
            yield _short(f"{uid}/{when.to_ical().decode()}"), [event]


def _short(uid: str) -> str:
    return uid if len(uid) <= LONGEST_UID else sha256(uid.encode()).hexdigest()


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
