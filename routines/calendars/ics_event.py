"""One VEVENT, checked and rewritten so that it stands without the rest of its file."""

from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from icalendar import Event

from routines.calendars.far_dates import LAST_DAY, within_reach
from routines.calendars.ics_scanner import IcsComponent
from routines.calendars.ics_time_zones import Zones
from routines.calendars.titles import says_away

LONGEST_SUMMARY = 200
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
    def __init__(self, zones: Zones, default_zone: ZoneInfo | None) -> None:
        self.zones, self.default_zone = zones, default_zone

    def event(self, part: IcsComponent) -> Event:
        """With a start, an end and named zones. Raises ValueError with the cause."""
        source: Any = Event.from_ical(part.text)
        for name, message in source.errors:
            raise ValueError(f"its {name or 'text'} is malformed ({message})")
        start, end = self._span(source)
        event = Event(uid="series", **_words(source, is_all_day=not isinstance(start, datetime)))
        event.add("DTSTART", start)
        event.add("DTEND", end)
        zone = getattr(start, "tzinfo", None)
        for changed in listed(source, "RECURRENCE-ID")[:1]:
            reach = {name: value for name, value in changed.params.items() if name == "RANGE"}
            event.add("RECURRENCE-ID", self._zoned(changed.dt, changed.params, zone), reach)
        for rule in listed(source, "RRULE"):
            event.add("RRULE", _with_clear_end(rule, start))
        for name in ("RDATE", "EXDATE"):
            for dates in listed(source, name):
                event.add(name, [self._zoned(each.dt, dates.params, zone) for each in dates.dts])
        return event

    def _span(self, source: Any) -> tuple[Any, Any]:
        given = source.get("DTSTART") or source.get("RECURRENCE-ID")
        if given is None:
            raise ValueError("it has no DTSTART")
        start = end = self._zoned(given.dt, given.params, self.default_zone)
        if "DTEND" in source:
            zone = getattr(start, "tzinfo", None)
            end = self._zoned(source["DTEND"].dt, source["DTEND"].params, zone)
        elif "DURATION" in source:
            end = _after(start, source["DURATION"].dt)
        if isinstance(start, datetime) != isinstance(end, datetime):
            raise ValueError("one of its start and end has a time of day, and the other has none")
        if start.year not in YEARS:
            raise ValueError(f"it starts in the year {start.year}")
        if end < start:
            raise ValueError("it ends before it starts")
        is_one_day = end == start and not isinstance(start, datetime)
        return start, end + timedelta(days=is_one_day)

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
    if is_all_day and not is_free:
        is_free = not (marks & {"OPAQUE", "BUSY", "OOF"} or says_away(text("SUMMARY")))
        is_free |= bool(marks & {"TENTATIVE", "WORKINGELSEWHERE"})
    return {
        "summary": text("SUMMARY")[:LONGEST_SUMMARY],
        "sequence": int(text("SEQUENCE") or 0),
        "status": "CANCELLED" if text("STATUS").upper() == "CANCELLED" else "CONFIRMED",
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


def _with_clear_end(rule: Any, start: date) -> Any:
    """Many programs give a zoned series a local or date-only UNTIL, meaning through that day."""
    zone = getattr(start, "tzinfo", None)
    for until in rule.get("UNTIL", [])[:1]:
        if isinstance(start, datetime) and not isinstance(until, datetime):
            until = datetime.combine(until, time(23, 59, 59))
        if zone and until.tzinfo is None and until.year in YEARS:
            until = until.replace(tzinfo=zone).astimezone(UTC)
        rule["UNTIL"] = [until]
    return rule
