"""A made-up working calendar of any size, as an iCalendar file."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from itertools import cycle, islice
from random import Random

ZONES = ["Europe/Paris", "Europe/London", "America/New_York"]
YEARS_BACK = 6
BIRTHDAY = "FREQ=YEARLY"
# In the shares in which they are used: one series in twenty is of each.
RULES = [
    *["FREQ=WEEKLY"] * 5,
    *["FREQ=WEEKLY;INTERVAL=2"] * 3,
    *[BIRTHDAY] * 4,
    *["FREQ=MONTHLY"] * 2,
    "FREQ=MONTHLY;BYDAY=2TU",
    "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1",
    "FREQ=MONTHLY;INTERVAL=3",
    "FREQ=WEEKLY;BYDAY=MO,TH",
    "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR",
    "FREQ=DAILY",
]


def made_up_calendar(events: int, recurring: int, around: date) -> bytes:
    """`events` in all, of which `recurring` are series. The same arguments give the same file.

    Single events lie from three years before `around` to a year after it. Series began up to six
    years before it. Birthdays and half of the other series have no end; the rest end by a date or
    a count. One series in three has a date left out and another moved.
    """
    random = Random(0)
    rules = islice(cycle(RULES), recurring)
    parts = [line for n, rule in enumerate(rules) for line in _series(n, rule, around, random)]
    for n in range(recurring, events):
        day = around + timedelta(days=random.randint(-3 * 365, 365))
        is_all_day = n % 25 == 0
        times = _all_day(day) if is_all_day else _timed(_hour(day, random), random.choice(ZONES))
        parts += _event(n, *times)
    head = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Holistic//Made-up//EN"]
    return "\r\n".join([*head, *parts, "END:VCALENDAR", ""]).encode()


def _series(n: int, rule: str, around: date, random: Random) -> Iterator[str]:
    day = around - timedelta(days=random.randrange(YEARS_BACK * 365))
    if rule == BIRTHDAY:
        yield from _event(n, *_all_day(day), f"RRULE:{rule}")
        return
    start, zone = _hour(day, random), random.choice(ZONES)
    until = day + timedelta(days=random.randint(60, 1100))
    count = random.randint(5, 60)
    rule += random.choice(["", "", f";UNTIL={until:%Y%m%d}T235959Z", f";COUNT={count}"])
    if n % 3:
        yield from _event(n, *_timed(start, zone), f"RRULE:{rule}")
        return
    left_out = _at("EXDATE", start + timedelta(weeks=2), zone)
    yield from _event(n, *_timed(start, zone), f"RRULE:{rule}", left_out)
    moved = _timed(start + timedelta(hours=1), zone)
    yield from _event(n, _at("RECURRENCE-ID", start, zone), *moved)


def _event(n: int, *lines: str) -> list[str]:
    return ["BEGIN:VEVENT", f"UID:{n}@made-up", f"SUMMARY:Made-up event {n}", *lines, "END:VEVENT"]


def _hour(day: date, random: Random) -> datetime:
    return datetime.combine(day, time(random.randint(8, 17), random.choice([0, 30])))


def _timed(start: datetime, zone: str) -> list[str]:
    return [_at("DTSTART", start, zone), _at("DTEND", start + timedelta(minutes=30), zone)]


def _all_day(day: date) -> list[str]:
    return [f"DTSTART;VALUE=DATE:{day:%Y%m%d}", "TRANSP:TRANSPARENT"]


def _at(name: str, moment: datetime, zone: str) -> str:
    return f"{name};TZID={zone}:{moment:%Y%m%dT%H%M%S}"
