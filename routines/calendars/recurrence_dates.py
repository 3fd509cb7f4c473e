"""The dates of a recurrence rule in a span, however long after the rule's start that is."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, tzinfo
from itertools import islice
from typing import Any, cast

from dateutil.relativedelta import relativedelta
from dateutil.rrule import rrule, rrulestr

from routines.timing.local_time import zoned

_MONTHS = {"YEARLY": 12, "MONTHLY": 1}
_LENGTHS = {
    "WEEKLY": timedelta(weeks=1),
    "DAILY": timedelta(days=1),
    "HOURLY": timedelta(hours=1),
    "MINUTELY": timedelta(minutes=1),
}


def without_end(rule: Any, start: datetime) -> rrule:
    parts = rule.to_ical().decode().split(";")
    text = ";".join(part for part in parts if not part.startswith(("COUNT", "UNTIL")))
    return cast(rrule, rrulestr(text, dtstart=start))


def until_of(rule: Any, zone: tzinfo | None) -> datetime | None:
    """In UTC for a series with a zone, and as a wall time for one without."""
    for until in rule.get("UNTIL", []):
        return zoned(until, UTC) if zone else zoned(until, UTC).replace(tzinfo=None)
    return None


def dates_between(
    rule: Any, start: datetime, first: datetime, last: datetime
) -> Iterator[datetime]:
    """`first` and `last` are on the clock of `start`.

    Only a rule with a COUNT is followed from its start, and that count has a limit.
    """
    count, until = rule.get("COUNT", [-1])[0], until_of(rule, start.tzinfo)
    if count < 0:
        dates = iter(without_end(rule, _restart(rule, start, first)))
    else:
        dates = islice(without_end(rule, start), count)
    for each in dates:
        if each > last or (until and each > until):
            return
        if each >= first:
            yield each


def _restart(rule: Any, start: datetime, first: datetime) -> datetime:
    """A later start that gives the same dates from `first` on: whole periods after `start`.

    It stays a full period before `first`, because dateutil cuts a rule's first period short.
    """
    frequency, interval = str(rule["FREQ"][0]).upper(), rule.get("INTERVAL", [1])[0]
    if frequency in _LENGTHS:
        period: timedelta = _LENGTHS[frequency] * interval
        return start + period * max((first - start) // period - 1, 0)
    months = _MONTHS[frequency] * interval
    passed = (first.year - start.year) * 12 + first.month - start.month
    for periods in range(passed // months - 1, 0, -1):
        later = start + relativedelta(months=periods * months)
        # A rule takes its day of the month from its start, and not every month has that day.
        if later.day == start.day:
            return later
    return start
