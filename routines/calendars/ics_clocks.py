"""Puts the times that a series mentions on the clock by which it repeats."""

from datetime import UTC, date, datetime, time
from typing import Any
from zoneinfo import ZoneInfo

from routines.timing.repeats import WEEKDAY_CODES

DAY_EDGES = (time(), time(23, 59, 59))
_LAST_YEAR = 9000


def on_clock_of(start: date, moment: Any, home: ZoneInfo) -> Any:
    """A series of whole days or floating times is lived in `home`, so an instant is read there."""
    if getattr(start, "tzinfo", None) or not getattr(moment, "tzinfo", None):
        return moment
    is_timed = isinstance(start, datetime)
    # Programs write a bare date as the first or last second of that day in UTC.
    if moment.tzname() == "UTC" and (is_timed or moment.time() not in DAY_EDGES):
        moment = moment.astimezone(home)
    return moment.replace(tzinfo=None) if is_timed else moment.date()


def with_clear_end(rule: Any, start: date, home: ZoneInfo) -> Any:
    """Many programs give a zoned series a local or date-only UNTIL, meaning through that day."""
    zone = getattr(start, "tzinfo", None)
    for until in rule.get("UNTIL", [])[:1]:
        if isinstance(start, datetime) and not isinstance(until, datetime):
            until = datetime.combine(until, time(23, 59, 59))
        if 1 < until.year < _LAST_YEAR:
            until = on_clock_of(start, until, home)
            if zone and until.tzinfo is None:
                until = until.replace(tzinfo=zone).astimezone(UTC)
        rule["UNTIL"] = [until]
    return rule


def needs_utc(rule: Any, start: datetime, zone: ZoneInfo) -> bool:
    """Whether the rule of a start in UTC names days or hours that would be others in `zone`."""
    local = start.astimezone(zone)
    if "BYHOUR" in rule or "BYMINUTE" in rule:
        return True
    if local.date() == start.date() or not any(name.startswith("BY") for name in rule):
        return False
    # A rule that fits the start only on the local clock was written for that clock.
    return _fits(rule, start) or not _fits(rule, local)


def _fits(rule: Any, start: datetime) -> bool:
    days, weekday = rule.get("BYMONTHDAY", [start.day]), WEEKDAY_CODES[start.weekday()]
    weekdays = [str(each)[-2:].upper() for each in rule.get("BYDAY", [weekday])]
    return weekday in weekdays and (start.day in days or min(days) < 0)
