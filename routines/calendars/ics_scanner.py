"""Cuts an iCalendar file into its events and zones, keeping only what busy time needs.

Parsed whole, a file's zones would enter a cache that icalendar shares across the process, where one
member's "Customized Time Zone" would stand in for another's. Cutting also gives each event a line
number, and leaves descriptions and attendees unread.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from holistic.errors import Invalid, TooLarge

MAX_BYTES = 30 << 20
MAX_EVENTS = 50_000
MAX_PART_CHARACTERS = 200_000
MAX_DEPTH = 10
# Programs repeat a zone's definition for each event that uses it.
MAX_ZONE_PARTS = 4 * MAX_EVENTS

_KEPT = {
    "VEVENT": {
        *("UID", "SUMMARY", "SEQUENCE", "STATUS", "TRANSP", "X-MICROSOFT-CDO-BUSYSTATUS"),
        *("DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID"),
    },
    "STANDARD": {"DTSTART", "TZOFFSETFROM", "TZOFFSETTO", "RRULE", "RDATE"},
}
_KEPT["DAYLIGHT"] = _KEPT["STANDARD"]
_NAME = re.compile(r"[\w-]*")
_LINE = re.compile(rb"([^\r\n]*)(?:\r\n?|\n|\Z)")


@dataclass
class IcsComponent:
    kind: str
    line: int
    lines: list[str] = field(default_factory=list)
    size: int = 0

    def add(self, line: str) -> None:
        self.size += len(line)
        if self.size > MAX_PART_CHARACTERS:
            most = f"{MAX_PART_CHARACTERS:,} characters"
            raise TooLarge(f"Line {self.line}: An event can have {most}.")
        self.lines.append(line)

    @property
    def text(self) -> bytes:
        """Bytes, because icalendar takes some strings for paths."""
        return "\r\n".join([f"BEGIN:{self.kind}", *self.lines, f"END:{self.kind}", ""]).encode()


@dataclass
class Scan:
    events: list[IcsComponent] = field(default_factory=list)
    zones: dict[str, list[IcsComponent]] = field(default_factory=dict)
    default_zone: str = ""
    zone_parts: int = 0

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
    for number, name, line in _content_lines(content, check):
        value = line.partition(":")[2].strip()
        if not open_parts and (name, value.upper()) != ("BEGIN", "VCALENDAR"):
            raise fault(number, "This is not iCalendar, which opens with BEGIN:VCALENDAR.")
        if name == "BEGIN":
            _open(IcsComponent(value.upper(), number), open_parts)
            observances = [] if value.upper() == "VTIMEZONE" else observances
        elif name == "END":
            _close(open_parts.pop(), value.upper(), found, observances)
        elif name in _KEPT.get(open_parts[-1].kind, ()) and value:
            open_parts[-1].add(_plain_rule(line) if name == "RRULE" else line.strip())
        elif name == "TZID":
            found.count_zone_part()
            found.zones[re.sub(r"\\(.)", r"\1", value)] = observances
        elif name == "X-WR-TIMEZONE":
            found.default_zone = value
        elif name == "FREEBUSY":
            raise fault(number, "This is a free/busy report. Export the calendar's events instead.")
    if open_parts:
        raise fault(open_parts[-1].line, f"The file ends inside this {open_parts[-1].kind[:40]}.")
    return found


def fault(line: int, cause: str) -> Invalid:
    return Invalid({"file": f"Line {line}: {cause}"})


def _plain_rule(line: str) -> str:
    """Exchange puts spaces in a rule's lists, and Evolution adds parts of its own."""
    return re.sub(r"\s|;X-[^;:]*(?=;|$)", "", line, flags=re.IGNORECASE)


def _open(part: IcsComponent, open_parts: list[IcsComponent]) -> None:
    if len(open_parts) == MAX_DEPTH:
        raise fault(open_parts[-1].line, f"This {open_parts[-1].kind[:40]} has no END.")
    open_parts.append(part)


def _close(part: IcsComponent, kind: str, found: Scan, observances: list[IcsComponent]) -> None:
    if kind != part.kind:
        raise fault(part.line, f"This {part.kind[:40]} has no END.")
    if kind == "VEVENT":
        found.events.append(part)
    elif kind in _KEPT:
        found.count_zone_part()
        observances.append(part)
    if len(found.events) > MAX_EVENTS:
        raise TooLarge(f"The calendar has more than {MAX_EVENTS:,} events.")


def _content_lines(content: bytes, check: Callable[[], None]) -> Iterator[tuple[int, str, str]]:
    if not content.strip():
        raise Invalid({"file": "The file is empty."})
    if content.startswith(b"PK\x03\x04"):
        raise Invalid(
            {"file": "This is a zip. Unpack it, and upload each .ics file that you want."}
        )
    for number, raw in _unfolded(content, check):
        try:
            line = raw.decode("utf-8-sig").replace("\0", "")
        except UnicodeDecodeError:
            raise fault(number, "This is not iCalendar, which is UTF-8 text.") from None
        if (name := _NAME.match(line)) and line.strip():
            yield number, name[0].upper(), line


def _unfolded(content: bytes, check: Callable[[], None]) -> Iterator[tuple[int, bytearray]]:
    """Joined as bytes, because a fold may fall inside a character."""
    first, joined = 1, bytearray()
    for number, match in enumerate(_LINE.finditer(content), 1):
        if number % 1000 == 0:
            check()
        line = match[1]
        if line.startswith((b" ", b"\t")):
            joined += line[1:]
        elif line:
            yield first, joined
            first, joined = number, bytearray(line)
    yield first, joined
