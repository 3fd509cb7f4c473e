"""A repeating event that a person enters, stored in the same form as one from a file."""

import re
from datetime import date
from typing import Any
from zoneinfo import ZoneInfo

from icalendar import Event, vRecur

from holistic.errors import Invalid, TooLarge
from routines.calendars.ics_event import MALFORMED, EventNormaliser, wall_time
from routines.calendars.ics_scanner import IcsComponent
from routines.calendars.ics_series import parsed_event
from routines.calendars.ics_time_zones import Zones
from routines.calendars.recurrence_dates import until_of, without_end
from routines.calendars.recurrence_limits import RuleChecker
from routines.timing.local_time import Span

_RULE = re.compile(r"(?:RRULE:)?((?:[A-Z]+=[A-Z\d,+-]+;)*[A-Z]+=[A-Z\d,+-]+);?")
_EXAMPLE = "Write it like FREQ=WEEKLY;BYDAY=MO,WE."


def series_fields(summary: str, span: Span, rrule: str, zone: ZoneInfo | None) -> dict[str, Any]:
    """With no `zone`, it lasts whole days. It starts on the first date that the rule gives."""
    if not (text := _RULE.fullmatch("".join(rrule.upper().split()))):
        raise Invalid({"rrule": f"This is not a recurrence rule. {_EXAMPLE}"})
    try:
        return _fields(summary, span, vRecur.from_ical(text[1]), zone)
    except TooLarge as error:
        raise Invalid({"rrule": error.detail}) from None
    except (ValueError, *MALFORMED) as error:
        cause = str(error)[:200].rstrip(".") if isinstance(error, ValueError) else "it is malformed"
        raise Invalid({"rrule": f"The rule cannot be used: {cause}. {_EXAMPLE}"}) from None


def _fields(summary: str, span: Span, rule: Any, zone: ZoneInfo | None) -> dict[str, Any]:
    start, end = (each.astimezone(zone) if zone else each.date() for each in (span.start, span.end))
    rules = RuleChecker(date.fromordinal(start.toordinal()), lambda: None)
    rules.last_start(rule, wall_time(start))
    delay = without_end(rule, wall_time(start))[0] - wall_time(start)
    written = Event(summary=summary, rrule=rule)
    written.add("DTSTART", start + delay)
    written.add("DTEND", end + delay)
    part = IcsComponent("VEVENT", 1, written.to_ical().decode().splitlines()[1:-1])
    zones = Zones({}, zone or ZoneInfo("UTC"), rules.today, rules.check)
    event: Any = EventNormaliser(zones, None).event(part)
    until = until_of(event["RRULE"], zone)
    if rule.get("COUNT", [1])[0] < 1 or (
        until and until < wall_time(event.start).replace(tzinfo=zone)
    ):
        raise ValueError("it ends before the event's first date")
    parsed = parsed_event("", [event], rules)
    names = ("starts_at", "ends_at", "recurrence", "repeats_until")
    return {name: getattr(parsed, name) for name in names}
