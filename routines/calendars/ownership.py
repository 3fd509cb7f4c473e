"""Which of a member's uploaded calendars a file is a version of."""

from collections import defaultdict
from collections.abc import Mapping
from typing import TYPE_CHECKING

from holistic.accounts.models import Member
from routines.models.calendars import CalendarEvent

if TYPE_CHECKING:
    from routines.calendars.ics_file import ParsedCalendar


def named_calendars(
    member: Member, by_file: Mapping[str, "ParsedCalendar"], *, given: str, replace: bool
) -> dict[str, "ParsedCalendar"]:
    """By the name that was `given`, the calendar's own, the events it shares, or its file's."""
    stored: dict[str, set[str]] = defaultdict(set)
    uploaded = CalendarEvent.objects.filter(member=member, source=CalendarEvent.Source.IMPORT)
    for name, uid in uploaded.values_list("calendar_name", "uid").iterator():
        stored[name].add(uid)
    named: dict[str, ParsedCalendar] = {}
    for file, calendar in by_file.items():
        name = given or calendar.name
        if not name or (calendar.is_message and not given):
            alike = _most_alike(calendar, stored, replace=replace)
            name = name or file if alike is None else alike
        named[file if name in named else name] = calendar
    return named


def _most_alike(
    calendar: "ParsedCalendar", stored: Mapping[str, set[str]], *, replace: bool
) -> str | None:
    """Two calendars may share an invitation, so it takes half of the events to be the same one."""
    uids = calendar.uids
    for name in sorted(stored, key=lambda name: -len(uids & stored[name]))[:1]:
        shared = len(uids & stored[name])
        needed = max(len(uids), len(stored[name]) if replace else 0) / 2
        if shared and (calendar.is_message or shared >= needed):
            return name
    return None
