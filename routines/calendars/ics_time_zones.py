"""Matches a time zone that a calendar file defines for itself to one in the zone database."""

from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from icalendar import Component, Timezone

from routines.calendars.ics_scanner import IcsComponent
from routines.calendars.recurrence_limits import RuleChecker

MAX_OWN_ZONES = 20
MAX_OBSERVANCES = 500


class Zones:
    def __init__(
        self,
        defined: dict[str, list[IcsComponent]],
        home: ZoneInfo,
        today: date,
        check: Callable[[], None],
    ) -> None:
        self.defined, self.home, self.today, self.check = defined, home, today, check
        self.matched: dict[str, ZoneInfo] = {}
        self.tried: set[str] = set()

    def named(self, tzid: str) -> ZoneInfo:
        """For a TZID that is neither an IANA nor a Windows name. Raises ValueError."""
        if tzid not in self.matched:
            if not self.defined.get(tzid):
                raise ValueError(f"its time zone, {tzid[:60]!r}, is not known or defined")
            if tzid in self.tried:
                raise ValueError(f"the definition of its time zone, {tzid[:60]!r}, is faulty")
            if len(self.tried) == MAX_OWN_ZONES or len(self.defined[tzid]) > MAX_OBSERVANCES:
                raise ValueError(
                    f"a file can define {MAX_OWN_ZONES} time zones of its own, "
                    f"each with {MAX_OBSERVANCES} clock changes"
                )
            self.tried.add(tzid)
            self.matched[tzid] = self._closest(self.defined[tzid])
        return self.matched[tzid]

    def _closest(self, observances: list[IcsComponent]) -> ZoneInfo:
        """The zone whose offset agrees on most days of the coming year; the member's, if tied."""
        definition, rules = Timezone(tzid="own"), RuleChecker(self.today, self.check)
        for part in observances:
            part.check_whole()
            observance: Any = Component.from_ical(part.text)
            if rule := observance.get("RRULE"):
                if rule["FREQ"] != ["YEARLY"]:
                    raise ValueError("its time zone changes its clocks more often than yearly")
                rules.last_start(rule, observance["DTSTART"].dt)
            definition.add_component(observance)
        own = definition.to_tz(lookup_tzid=False)
        noons = [datetime.combine(self.today + timedelta(days), time(12)) for days in range(366)]
        offsets = [(noon, noon.replace(tzinfo=own).utcoffset()) for noon in noons]
        return max(
            [self.home, *map(ZoneInfo, sorted(available_timezones()))],
            key=lambda zone: sum(zone.utcoffset(noon) == offset for noon, offset in offsets),
        )
