"""The one grammar for times of day, whether they fill a field or appear in running text."""

import re
from dataclasses import dataclass
from datetime import time
from typing import Annotated

from pydantic import BeforeValidator, WithJsonSchema

from routines.timing.local_time import DAY_MINUTES

HALF_DAY = 12 * 60

_CLOCK = re.compile(
    r"(?:(?P<word>noon|midnight)\b"
    # 0530h has no mark.
    r"|(?P<hour>\d{1,2})(?:(?P<mark>[:.h]|(?<=\d\d)(?=\d\d ?h(?:rs)?\b))(?P<minute>[0-5]\d)"
    r"(?::[0-5]\d(?:\.\d+)?|(?<=\d{4}) ?h(?:rs)?\b)?)?(?!\d)"
    r"(?: ?(?:(?P<half>[ap])(?:\. ?m\b\.?| ?m\b)|(?P<named>noon|midnight)\b))?)",
    re.IGNORECASE,
)
_UNTIL = re.compile(r" ?(?:[-\u2010-\u2015\u2212~\u2192]{1,2}>?|to|until|till) ?", re.IGNORECASE)
_UNIT = re.compile(r"[ -]?(?:min|hour|hr|sec|[gl%]\b|ml|oz|km|mile|lit|cup|%)", re.IGNORECASE)
_LENGTH = re.compile(
    r"(?<![\d.:])(\d{1,3}(?:\.\d)?)[ -]?(?:(hours?|hrs?|h)|minutes?|mins?|m)\b", re.IGNORECASE
)
_REST_OF_DATE = re.compile(r"\.\d{4}|(?<=\.(?:0[1-9]|1[0-2]))\.(?!00)\d\d")
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d[T ]")


@dataclass(frozen=True)
class ParsedTime:
    """Minutes after midnight. If not `certain`, it may as well mean twelve hours later."""

    minutes: int
    certain: bool = True
    has_half: bool = False

    def readings(self, *, on_24_hours: bool = False) -> list[int]:
        if self.certain or on_24_hours:
            return [self.minutes]
        return [self.minutes % HALF_DAY, self.minutes % HALF_DAY + HALF_DAY]


@dataclass(frozen=True)
class TimeRange:
    start: ParsedTime
    end: ParsedTime | None = None

    def starts(self, *, on_24_hours: bool = False) -> list[int]:
        """Every start that it can mean. In `3:00-3:15 PM` the end makes the start PM too."""
        starts = self.start.readings(on_24_hours=on_24_hours and not self._borrows_half)
        if self.end and self.end.certain:
            end = self.end.minutes
            return [min(starts, key=lambda start: (end - start) % DAY_MINUTES)]
        return starts

    def length(self, start: int, *, on_24_hours: bool = False) -> int | None:
        if self.end is None:
            return None
        ends = self.end.readings(on_24_hours=on_24_hours and not self.start.has_half)
        return min((end - start) % DAY_MINUTES for end in ends)

    @property
    def minutes(self) -> int:
        """Its length from its earliest possible start, or 0 if it has no end."""
        return self.length(self.starts()[0]) or 0

    def holds_start_of(self, other: "TimeRange") -> bool:
        start = self.starts()[0]
        return any((each - start) % DAY_MINUTES < self.minutes for each in other.starts())

    @property
    def _borrows_half(self) -> bool:
        return self.end is not None and self.end.has_half


def parse_time(text: str) -> time:
    """Read a 12- or 24-hour time, to the minute. A bare "7" is refused as ambiguous."""
    cleaned = " ".join(text.lower().split()).removesuffix(".").replace("midday", "noon")
    match = _CLOCK.fullmatch(cleaned)
    if match and _has_one_meaning(match) and (parsed := _parsed(match)):
        return time(*divmod(parsed.minutes, 60))
    raise ValueError(f"{text[:40]!r} is not a time of day. Write it as 18:30 or 06:30 PM.")


def _read_time(value: object) -> time:
    return value if isinstance(value, time) else parse_time(str(value))


# JSON Schema's own `time` format needs seconds and an offset.
_CLOCK_SCHEMA = WithJsonSchema({"type": "string", "examples": ["18:30", "06:30 PM"]})
ClockTime = Annotated[time, BeforeValidator(_read_time), _CLOCK_SCHEMA]


def range_at(text: str, position: int = 0) -> tuple[TimeRange, int] | None:
    """The time or range that begins at `position`, and where it ends. `5-10` is neither."""
    first = _CLOCK.match(text, position)
    if not first or not (start := _parsed(first)):
        return None
    until = _UNTIL.match(text, first.end())
    last = _CLOCK.match(text, until.end()) if until else None
    if last and (end := _parsed(last)) and _is_time(last, text):
        return TimeRange(start, end), last.end()
    return (TimeRange(start), first.end()) if _is_time(first, text) else None


def range_in(text: str) -> TimeRange | None:
    """The first time or range in a value that is meant to hold one."""
    text = _ISO_DAY.sub("", " ".join(text.split()))
    if dated := re.match(r"(\d\d:\d\d)(?::\d\d)(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)$", text):
        text = dated[1]
    for word in re.finditer(r"(?<![\w:.])\w", text):
        if found := range_at(text, word.start()):
            return found[0]
    return None


def minutes_in(text: str) -> int | None:
    """The length that `20-minute walk` or `1 h 30 min` states."""
    first = _LENGTH.search(text)
    if not first:
        return None
    if not first[2]:
        return round(float(first[1]))
    rest = _LENGTH.match(text[first.end() :].lstrip())
    return round(float(first[1]) * 60 + (float(rest[1]) if rest and not rest[2] else 0))


def _is_time(match: re.Match[str], text: str) -> bool:
    if match["word"] or match["half"] or match["named"] or match["mark"] in (":", ""):
        return True
    if _REST_OF_DATE.match(text, match.end()):
        return False
    return bool(match["minute"]) and not _UNIT.match(text, match.end())


def _has_one_meaning(match: re.Match[str]) -> bool:
    if match["word"]:
        return True
    hour, minute, half = int(match["hour"]), match["minute"], match["half"]
    if match["named"]:
        return hour == 12 and minute in (None, "00")
    if half and 1 <= hour <= 12:
        return True
    if hour == 24:
        return minute == "00" and not half
    # "13:00 PM" and "00:30 AM" are redundant, but they do not contradict themselves.
    return bool(minute) and half in (None, "p" if hour else "a")


def _parsed(match: re.Match[str]) -> ParsedTime | None:
    if word := match["word"] or match["named"]:
        return ParsedTime(HALF_DAY if word.lower() == "noon" else 0, has_half=True)
    hour, minute = int(match["hour"]), int(match["minute"] or 0)
    if hour > 24:
        return None
    if match["half"] and hour <= 12:
        afternoon = HALF_DAY if match["half"].lower() == "p" else 0
        return ParsedTime(hour % 12 * 60 + minute + afternoon, has_half=True)
    certain = hour > 12 or match["hour"].startswith("0") or match["mark"] == ""
    # Whoever writes 15:00 PM may write 3:30 on the next line.
    return ParsedTime(hour % 24 * 60 + minute, certain, has_half=bool(match["half"]))
