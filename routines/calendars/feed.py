"""Tasks as iCalendar."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from uuid import UUID

from icalendar import Calendar, Event, vDuration, vText

from holistic.text.sanitize import printable

UID_SUFFIX = "@tasks.holistic"
PRIORITIES = {"high": 1, "medium": 5, "low": 9}
REFRESH = timedelta(hours=1)


@dataclass(frozen=True)
class FeedTask:
    id: UUID
    title: str
    description: str
    task_type: str
    priority: str
    starts_at: datetime
    ends_at: datetime
    revision: int
    changed_at: datetime


class _Text(vText):
    """icalendar's own escaping turns a backslash and N, as in a Windows path, into a line break."""

    def to_ical(self) -> bytes:
        return re.sub(r"([\\,;])", r"\\\1", self).replace("\n", "\\n").encode()


def write_feed(name: str, tasks: Iterable[FeedTask]) -> bytes:
    """Times are in UTC, which every calendar app shows at the right local hour."""
    calendar = Calendar()
    calendar.add("VERSION", "2.0")
    calendar.add("PRODID", "-//Holistic//Routines//EN")
    calendar.add("NAME", " ".join(printable(name).split()))
    calendar.add("X-WR-CALNAME", calendar["NAME"])
    calendar.add("REFRESH-INTERVAL", vDuration(REFRESH), {"VALUE": "DURATION"})
    calendar.subcomponents.extend(map(_event, tasks))
    return bytes(calendar.to_ical())


def _event(task: FeedTask) -> Event:
    event = Event()
    event.add("UID", f"{task.id}{UID_SUFFIX}")
    event.add("SEQUENCE", task.revision)
    event.add("DTSTAMP", task.changed_at.astimezone(UTC))
    event.add("DTSTART", task.starts_at.astimezone(UTC))
    event.add("DTEND", task.ends_at.astimezone(UTC))
    event.add("SUMMARY", _Text(printable(task.title)))
    if task.description:
        event.add("DESCRIPTION", _Text(printable(task.description)))
    event.add("CATEGORIES", [printable(task.task_type)])
    event.add("PRIORITY", PRIORITIES.get(task.priority, 0))
    return event
