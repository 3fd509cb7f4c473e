"""A commitment's days and time in plain words. `read_words` reads them back."""

from datetime import date

from django.contrib.humanize.templatetags.humanize import ordinal
from django.utils.dates import MONTHS_3

from routines.common.choices import Anchor
from routines.common.weekdays import WEEKDAY_NAMES
from routines.models import Commitment
from routines.timing.repeats import WEEKDAY_CODES, last_day, rule_parts

ANCHORS = {
    Anchor.WAKING: "on waking",
    Anchor.BREAKFAST: "with breakfast",
    Anchor.LUNCH: "with lunch",
    Anchor.DINNER: "with dinner",
    Anchor.BED: "before bed",
}
UNITS = {"DAILY": "day", "WEEKLY": "week", "MONTHLY": "month", "YEARLY": "year"}
DAY_SETS = {"weekdays": "MO,TU,WE,TH,FR", "weekends": "SA,SU"}


def schedule_in_words(commitment: Commitment) -> str:
    """Such as "Mon, Wed, Fri at 07:00"."""
    start, end = commitment.start, commitment.end
    dates = (f", from {date_in_words(start)}" if start else "") + (
        f"{' to' if start else ', until'} {date_in_words(end)}" if end else ""
    )
    return f"{days_in_words(commitment)} {time_in_words(commitment)}{dates}"


def time_in_words(commitment: Commitment) -> str:
    at, earliest, latest = commitment.at, commitment.earliest, commitment.latest
    if at is not None:
        return f"at {at:%H:%M}"
    if earliest is not None and latest is not None:
        return f"between {earliest:%H:%M} and {latest:%H:%M}"
    if earliest is not None:
        return f"after {earliest:%H:%M}"
    if latest is not None:
        return f"by {latest:%H:%M}"
    return ANCHORS[Anchor(commitment.anchor)] if commitment.anchor else "at any time"


def days_in_words(commitment: Commitment) -> str:
    if times := commitment.times_per_week:
        return f"{_times(times).capitalize()} a week"
    return rule_in_words(commitment.rrule or "FREQ=DAILY", commitment.start)


def rule_in_words(rrule: str, start: date | None) -> str:
    """`start` supplies what the rule leaves out, such as the weekday of a weekly one."""
    try:
        parts = rule_parts(rrule)
    except ValueError:
        return "By a rule of its own"  # An imported event may repeat within a day.
    words = _pattern(parts, start)
    if "BYMONTH" in parts:
        words += " in " + ", ".join(MONTHS_3[int(n)].title() for n in parts["BYMONTH"].split(","))
    if "COUNT" in parts:
        words += f", {_times(int(parts['COUNT']))} in all"
    if until := last_day(parts):
        words += f" until {date_in_words(until)}"
    return words[0].upper() + words[1:]


def date_in_words(day: date) -> str:
    return f"{day.day} {MONTHS_3[day.month].title()} {day.year}"


def _pattern(parts: dict[str, str], start: date | None) -> str:
    unit, interval = UNITS[parts["FREQ"]], int(parts.get("INTERVAL", 1))
    every = f"every {interval} {unit}s" if interval > 1 else f"every {unit}"
    if start and unit == "week":
        parts = {"BYDAY": WEEKDAY_CODES[start.weekday()]} | parts
    if start and unit == "month" and "BYDAY" not in parts:
        parts = {"BYMONTHDAY": str(start.day)} | parts
    weekdays = _weekdays(parts["BYDAY"]) if "BYDAY" in parts else ""
    if "BYSETPOS" in parts:
        weekdays = f"the {_positions(parts['BYSETPOS'])} of {weekdays or 'its days'}"
    if "BYMONTHDAY" in parts:
        dates = f"the {_positions(parts['BYMONTHDAY'])}"
        return f"{every} on {dates}" + (f", if that is {weekdays}" if weekdays else "")
    if weekdays and interval == 1 and unit in ("day", "week"):
        return weekdays
    return f"{every} on {weekdays}" if weekdays else every


def _weekdays(by_day: str) -> str:
    codes = set(by_day.split(","))
    for name, days in (DAY_SETS | {"every day": ",".join(WEEKDAY_CODES)}).items():
        if codes == set(days.split(",")):
            return name
    days_found = sorted((WEEKDAY_CODES.index(code[-2:]), code[:-2]) for code in codes)
    return ", ".join(
        (f"the {_positions(position)} " if position else "") + WEEKDAY_NAMES[day][:3]
        for day, position in days_found
    )


def _positions(numbers: str) -> str:
    return ", ".join(
        f"{ordinal(n)}" if n > 0 else "last" if n == -1 else f"{ordinal(-n)} last"
        for n in map(int, numbers.split(","))
    )


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")
