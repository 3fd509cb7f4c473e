"""Reads an iCalendar file into one `ParsedEvent` for each event or series of events."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date
from hashlib import sha256
from zoneinfo import ZoneInfo

from icalendar import Event

from holistic.errors import Invalid, Problem, TooLarge
from routines.calendars.feed import UID_SUFFIX
from routines.calendars.ics_event import MALFORMED, EventNormaliser
from routines.calendars.ics_invitations import owner_among
from routines.calendars.ics_scanner import MAX_BYTES, IcsComponent, scan
from routines.calendars.ics_series import (
    ParsedEvent,
    changes_after,
    parsed_event,
    series_in,
    short,
    with_changes,
)
from routines.calendars.ics_time_zones import Zones
from routines.calendars.recurrence_limits import AllowanceSpent, RuleChecker

_ANSWERS = {"REPLY", "COUNTER", "DECLINECOUNTER", "REFRESH"}


@dataclass
class ParsedCalendar:
    home: ZoneInfo
    rules: RuleChecker
    name: str = ""
    is_message: bool = False
    """An invitation or a cancellation, which says nothing of the calendar's other events."""
    events: list[ParsedEvent] = field(default_factory=list)
    cancelled: dict[str, int] = field(default_factory=dict)
    """The SEQUENCE of each cancellation, by UID."""
    alone: dict[str, list[Event]] = field(default_factory=dict)
    """Occurrences that came without their series, by its UID. `events` has them too."""
    unread: set[str] = field(default_factory=set)
    faults: list[Problem] = field(default_factory=list)
    passed_over: Counter[str] = field(default_factory=Counter)
    """How many there were of each thing that is not imported, though it has no fault."""

    @property
    def uids(self) -> set[str]:
        return {event.uid for event in self.events} | {*self.cancelled, *self.alone}

    @property
    def left_out(self) -> list[str]:
        counted = [f"{what} were left out: {n:,}." for what, n in self.passed_over.items()]
        named = [each.detail.removeprefix("file: ") for each in self.faults]
        return named + counted

    def join(self, stored: Iterable[tuple[str, str]]) -> None:
        """Make the occurrences that came alone part of their series, given by UID and text."""
        for uid, recurrence in stored:
            if changes := self.alone.get(uid):
                with self.leaving_out(f"A change to “{changes[0]['SUMMARY']}”", uid):
                    series = with_changes(recurrence, changes, self.home)
                    joined = parsed_event(uid, series, self.rules)
                    others = [each for each in self.events if each.uid.rpartition("/")[0] != uid]
                    self.events = [*others, joined]

    def keep_newer_changes(self, stored: Iterable[tuple[str, str]]) -> None:
        """An invitation that is sent again must not undo what has changed since."""
        places = {event.uid: at for at, event in enumerate(self.events) if event.recurrence}
        for uid, recurrence in stored:
            if (at := places.get(uid)) is not None:
                event = self.events[at]
                with self.leaving_out(f"A change to “{event.summary}”", uid):
                    if newer := changes_after(recurrence, event.sequence):
                        series = with_changes(event.recurrence, newer, self.home)
                        self.events[at] = parsed_event(uid, series, self.rules)

    def came_late(self, summary: str) -> None:
        cause = f"“{summary}” was left out: a newer version of it is stored."
        self.faults.append(Invalid({"file": cause}))

    @contextmanager
    def leaving_out(self, what: str, uid: str) -> Iterator[None]:
        """A fault costs only the event that has it."""
        fault: Problem
        try:
            yield
            return
        except AllowanceSpent:
            raise
        except TooLarge as error:
            fault = TooLarge(f"{what} was left out. {error.detail}")
        except ValueError as error:
            fault = Invalid({"file": f"{what} was left out: {str(error)[:200].rstrip('.')}."})
        except MALFORMED:
            fault = Invalid(
                {"file": f"{what} was left out: its dates, zone or rule are malformed."}
            )
        self.faults.append(fault)
        self.unread.add(short(uid))


def read_calendar(
    content: bytes,
    home: ZoneInfo,
    today: date,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
    check: Callable[[], None] = lambda: None,
    *,
    email: str = "",
    owner_hints: Sequence[str] = (),
    rules: RuleChecker | None = None,
) -> ParsedCalendar:
    """An event with a fault is left out and named, as are those from our own feed.

    The owner is `email`, or whom the file names, or an address in `owner_hints`. `check` is called
    often, and may raise to stop. Files that are read together share their `rules`.
    """
    if len(content) > MAX_BYTES:
        raise TooLarge(f"A calendar file can be {MAX_BYTES >> 20} MB.")
    found = scan(content, check)
    default_zone = None
    with suppress(KeyError, ValueError, OSError):
        default_zone = ZoneInfo(found.default_zone)
    hints = [email, found.owner, found.name, *owner_hints]
    owner = owner_among((part.guests for part in found.events), hints)
    normaliser = EventNormaliser(Zones(found.zones, home, today, check), default_zone, owner)
    by_uid: dict[str, list[IcsComponent]] = defaultdict(list)
    for part in found.events:
        by_uid[_uid(part)].append(part)
    calendar = ParsedCalendar(home, rules or RuleChecker(today, check), found.name)
    calendar.passed_over = found.passed_over
    methods = {part.method for part in found.events}
    # Some programs put METHOD:REQUEST on a whole calendar.
    is_invitation = methods == {"REQUEST"} and len(by_uid) == 1
    calendar.is_message = is_invitation or bool(methods - {"", "PUBLISH", "REQUEST"})
    for done, (uid, parts) in enumerate(by_uid.items()):
        on_progress(done, len(by_uid))
        if uid.endswith(UID_SUFFIX):
            calendar.passed_over["Tasks from Holistic's own feed"] += 1
        else:
            _read_series(calendar, uid, parts, normaliser)
    return calendar


def _read_series(
    calendar: ParsedCalendar, uid: str, parts: list[IcsComponent], normaliser: EventNormaliser
) -> None:
    events = []
    for part in parts:
        calendar.rules.check()
        with calendar.leaving_out(part.label, uid):
            if part.method in _ANSWERS:
                raise ValueError("it is a guest's answer to an invitation, and not an event")
            events.append(normaliser.event(part))
    if events and all("RECURRENCE-ID" in event for event in events):
        calendar.alone[short(uid)] = events
    parsed: dict[str, ParsedEvent] = {}
    with calendar.leaving_out(parts[0].label, uid):
        for key, series in series_in(uid, events, normaliser.home):
            if series[0].get("STATUS") == "CANCELLED":
                calendar.cancelled[key] = int(series[0].get("SEQUENCE", 0))
                parsed.pop(key, None)
            else:
                parsed[key] = parsed_event(key, series, calendar.rules)
    calendar.events += parsed.values()


def _uid(part: IcsComponent) -> str:
    uid = part.value("UID") or sha256(part.text).hexdigest()
    # METHOD:ADD brings more dates for an event, and does not replace it.
    return f"{uid}/{part.value('DTSTART')}" if part.method == "ADD" else uid
