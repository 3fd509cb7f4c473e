"""The days on which a commitment is due, from its recurrence rule."""

import re
from calendar import isleap
from datetime import date, datetime, time
from typing import cast

from dateutil import rrule as rules

WEEKDAY_CODES = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
EXAMPLE = "FREQ=WEEKLY;BYDAY=MO,WE,FR"

_DAY = f"(?:{'|'.join(WEEKDAY_CODES)})"
_DAY_OF_MONTH = r"[+-]?(?:[1-9]|[12][0-9]|3[01])"


def _list_of(pattern: str) -> str:
    return f"{pattern}(?:,{pattern})*"


_PARTS = {
    "FREQ": ("DAILY|WEEKLY|MONTHLY|YEARLY", "DAILY, WEEKLY, MONTHLY or YEARLY"),
    "INTERVAL": ("[1-9][0-9]{0,2}", "a number from 1 to 999"),
    "BYDAY": (_list_of(f"(?:[+-]?[1-5])?{_DAY}"), "days such as MO,WE,FR or 1SA"),
    "BYMONTHDAY": (_list_of(_DAY_OF_MONTH), "days of the month, with -1 for the last"),
    "BYMONTH": (_list_of("(?:[1-9]|1[0-2])"), "months from 1 to 12"),
    "BYSETPOS": (_list_of(_DAY_OF_MONTH), "positions such as 1 or -1"),
    "WKST": (_DAY, "a day such as MO"),
    "COUNT": ("[1-9][0-9]{0,3}", "a number from 1 to 9999"),
    "UNTIL": ("[0-9]{8}(?:T[0-9]{6}Z?)?", "a date such as 20270131"),
}
_WITHIN_A_DAY = {"HOURLY", "MINUTELY", "SECONDLY", "BYHOUR", "BYMINUTE", "BYSECOND"}


def rule_parts(rrule: str) -> dict[str, str]:
    """A rule's parts by name. A rule that no commitment can have is a ValueError that says why."""
    parts: dict[str, str] = {}
    for part in filter(None, "".join(rrule.upper().split()).removeprefix("RRULE:").split(";")):
        name, _, value = part.partition("=")
        if {name, value} & _WITHIN_A_DAY:
            raise ValueError(
                "A commitment is due once a day at most, and its rule names only days. "
                "Add one commitment for each time of day."
            )
        if name not in _PARTS:
            raise ValueError(f"{part[:30]!r} is not understood. Write a rule like {EXAMPLE}.")
        if name in parts:
            raise ValueError(f"The rule has {name} twice.")
        pattern, wanted = _PARTS[name]
        if not re.fullmatch(pattern, value):
            raise ValueError(f"{name} must be {wanted}.")
        parts[name] = value
    _check_together(parts)
    return parts


def _check_together(parts: dict[str, str]) -> None:
    if "FREQ" not in parts:
        raise ValueError(f"The rule needs a FREQ, as in {EXAMPLE}.")
    if "COUNT" in parts and "UNTIL" in parts:
        raise ValueError("A rule has COUNT or UNTIL, not both.")
    is_numbered = "BYSETPOS" in parts or re.search("[0-9]", parts.get("BYDAY", ""))
    if is_numbered and parts["FREQ"] in ("DAILY", "WEEKLY"):
        raise ValueError("Only a monthly or yearly rule can number its days.")
    last_day(parts)


def last_day(parts: dict[str, str]) -> date | None:
    try:
        return date.fromisoformat(parts["UNTIL"][:8]) if "UNTIL" in parts else None
    except ValueError:
        raise ValueError("UNTIL must be a date such as 20270131.") from None


def needs_start(rrule: str) -> bool:
    return "COUNT" in rule_parts(rrule) or start_decides_days(rrule)


def start_decides_days(rrule: str) -> bool:
    """As with "every other day", or "weekly" with no weekday."""
    parts = rule_parts(rrule)
    if parts.get("INTERVAL", "1") != "1":
        return True
    return parts["FREQ"] != "DAILY" and not parts.keys() & {"BYDAY", "BYMONTHDAY"}


def first_due(rrule: str, start: date) -> date | None:
    """The rule's first date from `start`, whatever its end, or None if it has none for years."""
    # dateutil seeks a date until the year 9999, so the search starts in a late, identical year.
    shape = _shape(start.year)
    late = next(year for year in range(9960, 9988) if _shape(year) == shape)
    found = next(iter(_endless(rule_parts(rrule), start.replace(year=late))), None)
    return start + (found.date() - start.replace(year=late)) if found else None


def dates_due(
    rrule: str, start: date | None, end: date | None, first: date, last: date
) -> list[date]:
    """The dates from `first` to `last` on which a commitment is due. No rule means daily."""
    rrule = rrule or "FREQ=DAILY"
    parts = rule_parts(rrule)
    last = min(last, end or last, last_day(parts) or last)
    begin = start or first
    if not needs_start(rrule):
        begin = max(begin, first)
    count = int(parts.get("COUNT", 0))
    due = []
    for number, moment in enumerate(_endless(parts, begin), 1):
        if moment.date() > last or 0 < count < number:
            break
        if moment.date() >= first:
            due.append(moment.date())
    return due


def _endless(parts: dict[str, str], start: date) -> rules.rrule:
    text = ";".join(f"{name}={parts[name]}" for name in parts if name not in ("COUNT", "UNTIL"))
    return cast(rules.rrule, rules.rrulestr(text, dtstart=datetime.combine(start, time())))


def _shape(year: int) -> tuple[bool, bool, int]:
    return isleap(year), isleap(year + 1), date(year, 1, 1).weekday()
