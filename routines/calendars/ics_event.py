"""One VEVENT, checked and rewritten so that it stands without the rest of its file."""

from collections.abc import Set
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from icalendar import Event, vDDDTypes

from routines.calendars.far_dates import LAST_DAY, within_reach
from routines.calendars.ics_clocks import DAY_EDGES, needs_utc, on_clock_of, with_clear_end
from routines.calendars.ics_scanner import IcsComponent
from routines.calendars.ics_time_zones import Zones
from routines.calendars.titles import says_away

LONGEST_SUMMARY = 200
MAX_SEQUENCE = 2**31 - 1
YEARS = range(1600, 9000)
MALFORMED = (TypeError, LookupError, AttributeError, ArithmeticError, AssertionError, OSError)
"""What icalendar and dateutil raise for values of the wrong kind or out of range."""


def listed(event: Any, name: str) -> list[Any]:
    """icalendar gives a property that occurs once bare, and one that repeats as a list."""
    value = event.get(name, [])
    return value if isinstance(value, list) else [value]


def wall_time(moment: date) -> datetime:
    if isinstance(moment, datetime):
        return moment.replace(tzinfo=None)
    return datetime.combine(moment, time())


def is_busy(event: Any) -> bool:
    return str(event.get("TRANSP")) != "TRANSPARENT" and str(event.get("STATUS")) != "CANCELLED"


class EventNormaliser:
    def __init__(
        self, zones: Zones, default_zone: ZoneInfo | None, owner: Set[str] = frozenset()
    ) -> None:
        self.zones, self.home, self.default_zone = zones, zones.home, default_zone
        self.owner = owner

    def event(self, part: IcsComponent) -> Event:
        """With a start, an end and named zones. Raises ValueError with the cause."""
        part.check_whole()
        source: Any = Event.from_ical(part.text)
        for name, message in source.errors:
            raise ValueError(f"its {name or 'text'} is malformed ({message})")
        is_cancelled = part.method == "CANCEL" or part.value("STATUS").upper() == "CANCELLED"
        if is_cancelled and "DTSTART" not in source:
            # A cancellation needs to say only what it cancels.
            source["DTSTART"] = source.get("RECURRENCE-ID", vDDDTypes(date(1970, 1, 1)))
            source.pop("DTEND", None)
        start, end = self._on_its_clock(source)._span(source)
        event = Event(uid="series", **_words(source, is_all_day=not isinstance(start, datetime)))
        event["STATUS"] = "CANCELLED" if is_cancelled else "CONFIRMED"
        if self.owner & part.guests.not_going:
            event["TRANSP"] = "TRANSPARENT"
        event.add("DTSTART", start)
        event.add("DTEND", end)
        zone = getattr(start, "tzinfo", None)
        for changed in listed(source, "RECURRENCE-ID")[:1]:
            reach = {name: value for name, value in changed.params.items() if name == "RANGE"}
            event.add("RECURRENCE-ID", self._zoned(changed.dt, changed.params, zone), reach)
        for rule in listed(source, "RRULE"):
            event.add("RRULE", with_clear_end(rule, start, self.default_zone or self.home))
        for name in ("RDATE", "EXDATE"):
            for dates in listed(source, name):
                moments = (self._zoned(each.dt, dates.params, zone) for each in dates.dts)
                event.add(name, [on_clock_of(start, each, self.home) for each in moments])
        return event

    def _on_its_clock(self, source: Any) -> "EventNormaliser":
        """A rule counts days and hours on the clock of its start, whatever X-WR-TIMEZONE says."""
        given, zone = source.get("DTSTART"), self.default_zone
        is_utc = given and "TZID" not in given.params and getattr(given.dt, "tzinfo", None)
        if zone and is_utc and any(needs_utc(r, given.dt, zone) for r in listed(source, "RRULE")):
            return EventNormaliser(self.zones, None)
        return self

    def _span(self, source: Any) -> tuple[Any, Any]:
        given = source.get("DTSTART") or source.get("RECURRENCE-ID")
        if given is None:
            raise ValueError("it has no DTSTART")
        start = end = self._zoned(given.dt, given.params, self.default_zone)
        if "DTEND" in source:
            zone = getattr(start, "tzinfo", self.default_zone)
            end = self._zoned(source["DTEND"].dt, source["DTEND"].params, zone)
            start, end = self._alike(start, end)
        elif "DURATION" in source:
            end = _after(start, source["DURATION"].dt)
        if start.year not in YEARS:
            raise ValueError(f"it starts in the year {start.year}")
        if end < start:
            raise ValueError("it ends before it starts")
        is_one_day = end == start and not isinstance(start, datetime)
        return start, end + timedelta(days=is_one_day)

    def _alike(self, start: Any, end: Any) -> tuple[Any, Any]:
        """Both as dates, or both as times. Beside a time, a bare date is its midnight."""
        if not isinstance(end, datetime):
            if isinstance(start, datetime):
                end = datetime.combine(end + timedelta(end == start.date()), time(), start.tzinfo)
            return start, end
        if not isinstance(start, datetime) and end.time() in DAY_EDGES:
            return start, (end + timedelta(seconds=1)).date()
        if end.tzname() == "UTC" and not getattr(start, "tzinfo", None):
            end = end.astimezone(self.home)
        start = start if isinstance(start, datetime) else wall_time(start)
        return start.replace(tzinfo=start.tzinfo or end.tzinfo), end

    def _zoned(self, value: Any, parameters: Any, zone: tzinfo | None) -> Any:
        if isinstance(value, tuple):
            return _period(*(self._zoned(each, parameters, zone) for each in value))
        if isinstance(value, date):
            value = within_reach(value)
        if not isinstance(value, datetime):
            return value
        if parameters.get("VALUE") == "DATE" and value.time() == time():
            return value.date()
        if value.tzinfo is None:
            tzid = parameters.get("TZID")
            return value.replace(tzinfo=self.zones.named(tzid) if tzid else zone)
        # Google writes UTC and names the calendar's zone once, in X-WR-TIMEZONE.
        if self.default_zone and "TZID" not in parameters:
            local = value.astimezone(self.default_zone)
            return value if local.fold else local
        return value


def _words(source: Any, *, is_all_day: bool) -> dict[str, Any]:
    def text(name: str) -> str:
        return "".join(map(str, listed(source, name)[:1]))

    marks = {text("TRANSP").upper(), text("X-MICROSOFT-CDO-BUSYSTATUS").upper()}
    is_free = bool(marks & {"TRANSPARENT", "FREE"})
    is_all_day |= text("X-MICROSOFT-CDO-ALLDAYEVENT").upper() == "TRUE"
    if is_all_day and not is_free:
        is_free = not (marks & {"OPAQUE", "BUSY", "OOF"} or says_away(text("SUMMARY")))
        is_free |= bool(marks & {"TENTATIVE", "WORKINGELSEWHERE"})
    return {
        "summary": text("SUMMARY")[:LONGEST_SUMMARY],
        "sequence": min(max(int(text("SEQUENCE") or 0), 0), MAX_SEQUENCE),
        "transp": "TRANSPARENT" if is_free else "OPAQUE",
    }


def _period(start: Any, end: Any) -> tuple[Any, Any]:
    if end < (timedelta() if isinstance(end, timedelta) else start):
        raise ValueError("one of its periods ends before it starts")
    return start, end


def _after(start: Any, length: timedelta) -> Any:
    """Days follow the wall clock, and hours are real hours."""
    if length < timedelta():
        raise ValueError("it ends before it starts")
    length = min(length, timedelta(days=LAST_DAY.toordinal() - start.toordinal()))
    end = start + timedelta(days=length.days)
    if getattr(end, "tzinfo", None):
        return (end.astimezone(UTC) + length % timedelta(days=1)).astimezone(end.tzinfo)
    return start + length
