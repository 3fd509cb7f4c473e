"""Cuts an iCalendar file into its events and zones, keeping only what busy time needs.

Parsed whole, a file's zones would enter a cache that icalendar shares across the process, where one
member's "Customized Time Zone" would stand in for another's. Cutting also gives each event a line
number, and leaves descriptions unread.
"""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from holistic.errors import Invalid, TooLarge
from holistic.text.sanitize import printable
from routines.calendars.ics_invitations import Guests
from routines.calendars.ics_lines import content_lines

MAX_BYTES = 30 << 20
MAX_EVENTS = 50_000
MAX_PART_CHARACTERS = 200_000
MAX_DEPTH = 10
LONGEST_NAME = 80
# Programs repeat a zone's definition for each event that uses it.
MAX_ZONE_PARTS = 4 * MAX_EVENTS

_KEPT = {
    "VEVENT": {
        *("UID", "SUMMARY", "SEQUENCE", "STATUS", "TRANSP", "X-MICROSOFT-CDO-BUSYSTATUS"),
        *("DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID"),
        "X-MICROSOFT-CDO-ALLDAYEVENT",
    },
    "STANDARD": {"DTSTART", "TZOFFSETFROM", "TZOFFSETTO", "RRULE", "RDATE"},
}
_KEPT["DAYLIGHT"] = _KEPT["STANDARD"]
_COMPONENT = re.compile(r"V[A-Z]+|X-[\w-]+|PARTICIPANT")
_NOT_EVENTS = {"VTODO": "To-dos", "VJOURNAL": "Journal entries"}


@dataclass
class IcsComponent:
    kind: str
    line: int
    lines: list[str] = field(default_factory=list)
    size: int = 0
    method: str = ""
    guests: Guests = field(default_factory=Guests)
    is_unfinished: bool = False

    def add(self, line: str) -> None:
        self.size += len(line)
        if self.size <= MAX_PART_CHARACTERS:
            self.lines.append(line)

    def value(self, name: str) -> str:
        starts, length = (f"{name}:", f"{name};"), len(name) + 1
        given = (line for line in self.lines if line[:length].upper() in starts)
        return next(given, "").partition(":")[2]

    @property
    def label(self) -> str:
        title = _name(self.value("SUMMARY"))
        return f"Line {self.line}: " + (f"“{title}”" if title else "An event")

    def check_whole(self) -> None:
        if self.size > MAX_PART_CHARACTERS:
            raise TooLarge(f"An event or a time zone can have {MAX_PART_CHARACTERS:,} characters.")
        if self.is_unfinished:
            raise ValueError("it has no END")

    @property
    def text(self) -> bytes:
        """Bytes, because icalendar takes some strings for paths."""
        return "\r\n".join([f"BEGIN:{self.kind}", *self.lines, f"END:{self.kind}", ""]).encode()


@dataclass
class Scan:
    events: list[IcsComponent] = field(default_factory=list)
    zones: dict[str, list[IcsComponent]] = field(default_factory=dict)
    default_zone: str = ""
    name: str = ""
    owner: str = ""
    zone_parts: int = 0
    passed_over: Counter[str] = field(default_factory=Counter)

    def count_zone_part(self) -> None:
        self.zone_parts += 1
        if self.zone_parts > MAX_ZONE_PARTS:
            raise TooLarge(
                f"The calendar defines more than {MAX_ZONE_PARTS:,} time zones and clock changes."
            )


def scan(content: bytes, check: Callable[[], None]) -> Scan:
    found = Scan()
    open_parts: list[IcsComponent] = []
    observances: list[IcsComponent] = []
    for count, (number, name, line) in enumerate(content_lines(content, check)):
        value = line.partition(":")[2].strip()
        if not open_parts and (name, value.upper()) != ("BEGIN", "VCALENDAR"):
            if not count or name == "BEGIN":
                raise fault(number, "This is not iCalendar, which opens with BEGIN:VCALENDAR.")
            found.passed_over["Lines after the calendar's end"] += 1
            continue
        if _is_stray_text(name, value.upper(), open_parts):
            continue
        _mend(name, value.upper(), open_parts, found)
        if name == "BEGIN":
            _open(IcsComponent(value.upper(), number), open_parts)
            observances = [] if value.upper() == "VTIMEZONE" else observances
        elif name == "END":
            _close(open_parts.pop(), value.upper(), found, observances)
        elif name == "TZID":
            found.count_zone_part()
            found.zones[re.sub(r"\\(.)", r"\1", value)] = observances
        elif value:
            _note(found, open_parts[-1], name, line, number)
    if open_parts:
        raise fault(open_parts[-1].line, f"The file ends inside this {open_parts[-1].kind[:40]}.")
    return found


def fault(line: int, cause: str) -> Invalid:
    return Invalid({"file": f"Line {line}: {cause}"})


def _is_stray_text(name: str, kind: str, open_parts: list[IcsComponent]) -> bool:
    """Some programs leave a description's line breaks bare, and a line may read "End: 5 pm"."""
    is_in_event = name in ("BEGIN", "END") and any(part.kind == "VEVENT" for part in open_parts)
    return is_in_event and not _COMPONENT.fullmatch(kind)


def _note(found: Scan, part: IcsComponent, name: str, line: str, number: int) -> None:
    if name == "FREEBUSY":
        raise fault(number, "This is a free/busy report. Export the calendar's events instead.")
    if name in _KEPT.get(part.kind, ()):
        part.add(_plain_rule(line) if name == "RRULE" else line.strip())
    elif name in ("ATTENDEE", "ORGANIZER"):
        part.guests.add(line)
    elif name == "EXRULE":
        found.passed_over["EXRULE exceptions, whose dates stay busy,"] += 1
    elif part.kind == "VCALENDAR":
        _describe(found, part, name, line)


def _describe(found: Scan, calendar: IcsComponent, name: str, line: str) -> None:
    value = line.partition(":")[2].strip()
    if name == "X-WR-TIMEZONE":
        found.default_zone = value
    elif name in ("X-WR-CALNAME", "NAME"):
        found.name = _name(value)
    elif name == "X-OWNER":
        found.owner = line
    elif name == "METHOD":
        calendar.method = value.upper()


def _name(text: str) -> str:
    return " ".join(printable(re.sub(r"\\([,;\\])", r"\1", text[:LONGEST_NAME])).split())


def _mend(name: str, kind: str, open_parts: list[IcsComponent], found: Scan) -> None:
    """A missing END costs at most its own event."""
    if len(open_parts) < 2 or open_parts[1].kind != "VEVENT":
        return
    if (name, kind) == ("END", "VEVENT"):
        del open_parts[2:]
    elif (name, kind) in (("BEGIN", "VEVENT"), ("END", "VCALENDAR")):
        open_parts[1].is_unfinished = True
        _close(open_parts[1], "VEVENT", found, [])
        del open_parts[1:]


def _plain_rule(line: str) -> str:
    """Exchange puts spaces in a rule's lists, and Evolution adds parts of its own."""
    line = re.sub(r"\s|;X-[^;:]*(?=;|$)", "", line, flags=re.IGNORECASE)
    # Without SKIP, the Gregorian scale changes nothing.
    return line if "SKIP=" in line else re.sub("RSCALE=GREGORIAN;|;RSCALE=GREGORIAN", "", line)


def _open(part: IcsComponent, open_parts: list[IcsComponent]) -> None:
    if len(open_parts) == MAX_DEPTH:
        raise fault(open_parts[-1].line, f"This {open_parts[-1].kind[:40]} has no END.")
    part.method = open_parts[0].method if open_parts else ""
    open_parts.append(part)


def _close(part: IcsComponent, kind: str, found: Scan, observances: list[IcsComponent]) -> None:
    if kind != part.kind:
        raise fault(part.line, f"This {part.kind[:40]} has no END.")
    if kind == "VEVENT":
        found.events.append(part)
    elif kind in _NOT_EVENTS:
        found.passed_over[_NOT_EVENTS[kind]] += 1
    elif kind in _KEPT:
        found.count_zone_part()
        observances.append(part)
    if len(found.events) > MAX_EVENTS:
        raise TooLarge(f"The calendar has more than {MAX_EVENTS:,} events.")
