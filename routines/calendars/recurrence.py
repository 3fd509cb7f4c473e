"""Expands a stored series over a span of time.

recurring_ical_events would follow each rule from its start and keep every date on the way. So it
is given a rule's dates near the span in place of the rule, and applies the exceptions to those.
"""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from itertools import islice
from typing import Any, NamedTuple

import recurring_ical_events
from icalendar import Calendar, vDDDLists, vDDDTypes

from holistic.errors import TooLarge
from routines.calendars.far_dates import LAST_DAY, within_reach
from routines.calendars.ics_event import is_busy, listed, wall_time
from routines.calendars.recurrence_dates import dates_between, until_of
from routines.calendars.recurrence_limits import MAX_REPEATS
from routines.timing.local_time import zoned

# No two time zones are this far apart.
_MARGIN = timedelta(days=2)
# From the first year that an event may start in, this reaches past the last that can be planned.
_LONGEST_REPEAT = timedelta(days=700 * 366)
_LATEST = datetime.combine(LAST_DAY, time())


class SeriesDate(NamedTuple):
    """Floating times are kept as if they were UTC."""

    start: datetime
    end: datetime
    is_floating: bool
    is_busy: bool
    summary: str


def expand(recurrence: str, start: datetime, end: datetime) -> list[SeriesDate]:
    """The dates that touch the span, which is in UTC."""
    calendar = Calendar.from_ical(recurrence.encode())
    first, *changes = events = list(calendar.subcomponents)
    moving: list[Any] = [first, *filter(_changes_later_dates, changes)]
    for event in moving:
        if _length(event) > _LONGEST_REPEAT:
            event["DTEND"] = vDDDTypes(event.start + _LONGEST_REPEAT)
    added = [_mended(each.dt) for dates in listed(first, "RDATE") for each in dates.dts]
    # The library looks back by the event's own length, and would miss a longer period.
    periods = [each[1] for each in added if isinstance(each, tuple)]
    since = start - max(periods, default=timedelta()) - _MARGIN
    ruled = list(islice(_ruled_dates(events, moving, start, end), MAX_REPEATS + 1))
    if len(ruled) > MAX_REPEATS:
        name = first.get("SUMMARY") or "Busy"
        raise TooLarge(f"The event “{name}” repeats more than {MAX_REPEATS:,} times in that time.")
    first["RDATE"] = vDDDLists([*added, *ruled])
    first["RRULE"] = _rules_that_ended_before_the_start(first)
    found = recurring_ical_events.of(calendar).between(since, end + _MARGIN)
    dates = (_series_date(each) for each in found if each.get("STATUS") != "CANCELLED")
    return [each for each in dates if each.start < end and max(each.start, each.end) >= start]


def _ruled_dates(
    events: list[Any], moving: list[Any], start: datetime, end: datetime
) -> Iterator[datetime]:
    origin = _origin(events[0])
    spans = [(wall_time(start), wall_time(end))]
    # The library drops an outdated change if the rule no longer has the date that it changed.
    for change in events[1:]:
        if any(name in change for name in ("RRULE", "RDATE", "EXDATE")):
            spans.append((wall_time(change["RECURRENCE-ID"].dt),) * 2)
    back = max(_length(event) + max(_move(event), timedelta()) for event in moving) + _MARGIN
    ahead = max(-_move(event) for event in moving) + _MARGIN
    for first, last in spans:
        first -= min(back, first - wall_time(origin))
        last += min(ahead, _LATEST - last)
        first, last = (each.replace(tzinfo=origin.tzinfo) for each in (first, last))
        for rule in listed(events[0], "RRULE"):
            yield from dates_between(rule, origin, first, last)


def _origin(event: Any) -> datetime:
    """The series' start. As in the library, a floating series takes the zone of its exceptions."""
    moments = [event.start, *event.exdates, *(start for start, _ in event.rdates)]
    zone = next(filter(None, (getattr(each, "tzinfo", None) for each in moments)), None)
    return wall_time(event.start).replace(tzinfo=zone)


def _rules_that_ended_before_the_start(event: Any) -> list[Any]:
    """The library must see these, to leave out the start itself."""
    origin = _origin(event)
    ends = [(rule, until_of(rule, origin.tzinfo)) for rule in listed(event, "RRULE")]
    if any(until and until >= origin for _, until in ends):
        return []
    return [rule for rule, until in ends if until]


def _changes_later_dates(change: Any) -> bool:
    return "RANGE" in change["RECURRENCE-ID"].params


def _length(event: Any) -> timedelta:
    return wall_time(event.end) - wall_time(event.start)


def _move(event: Any) -> timedelta:
    return wall_time(event.start) - wall_time(event.get("RECURRENCE-ID", event["DTSTART"]).dt)


def _mended(added: Any) -> Any:
    """A period as its start and a length that can be computed with."""
    if not isinstance(added, tuple):
        return added
    start, end = added
    length = end if isinstance(end, timedelta) else end - start
    return start, min(max(length, timedelta()), _LONGEST_REPEAT)


def _series_date(event: Any) -> SeriesDate:
    start, end = event["DTSTART"].dt, event["DTEND"].dt
    is_floating = getattr(start, "tzinfo", None) is None
    summary = str(event.get("SUMMARY", ""))
    return SeriesDate(_in_utc(start), _in_utc(end), is_floating, is_busy(event), summary)


def _in_utc(moment: date) -> datetime:
    return zoned(within_reach(moment), UTC).astimezone(UTC)
