"""Bounds a recurrence rule before anything expands it."""

from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from math import prod
from typing import Any

from dateutil.rrule import rrule

from holistic.errors import TooLarge
from routines.calendars.recurrence_dates import without_end

MAX_REPEATS = 20_000
"""Of one rule, from its first date until `YEARS_COUNTED` from now."""
MAX_FILE_REPEATS = 1_000_000
YEARS_COUNTED = 2
MAX_INTERVAL = 1_000
MAX_POSITIONS = 12
MAX_TIMES_A_DAY = 48

_DAYS_SEARCHED_PER_REPEAT = {"WEEKLY": 7, "MONTHLY": 30, "YEARLY": 50}


class AllowanceSpent(TooLarge):
    """A file's rules are too much work in all, which is no one event's fault."""


class RuleChecker:
    """Checks the rules of one file, which share an allowance."""

    def __init__(self, today: date, check: Callable[[], None]) -> None:
        self.today = datetime.combine(today, time())
        self.check = check
        self.allowance = MAX_FILE_REPEATS

    def last_start(self, rule: Any, start: datetime) -> datetime | None:
        """A time by which the rule has ended, or None if that is far off. `start` is a wall time.

        Raises ValueError for a faulty rule and TooLarge for one that repeats too often.
        """
        self.check()
        count, until = rule.get("COUNT", [None])[0], rule.get("UNTIL", [None])[0]
        if count is not None and count > MAX_REPEATS:
            raise _too_often()
        endless = _endless(rule, start)
        if next(iter(endless), None) is None:
            self._spend(MAX_REPEATS)
            raise ValueError("its rule never falls on any date")
        if until is not None:
            until = datetime.combine(until, time.max)
        horizon = max(self.today, start) + timedelta(days=366 * YEARS_COUNTED)
        each, repeats, has_ended = start, 0, False
        for repeats, each in enumerate(endless.replace(dtstart=start), 1):
            has_ended = bool((until and each > until) or (count and 0 < count < repeats))
            if has_ended or each > horizon:
                break
            if repeats > MAX_REPEATS:
                self._spend(repeats)
                raise _too_often()
        days_searched = (each - start).days
        self._spend(
            max(repeats, days_searched // _DAYS_SEARCHED_PER_REPEAT.get(rule["FREQ"][0], 1))
        )
        return each if has_ended else None

    def _spend(self, repeats: int) -> None:
        self.allowance -= repeats
        if self.allowance < 0:
            raise AllowanceSpent(
                f"The file's events repeat more than {MAX_FILE_REPEATS:,} times in all."
            )


def _endless(rule: Any, start: datetime) -> rrule:
    frequency = str(rule.get("FREQ", [""])[0]).upper()
    if "RSCALE" in rule:
        raise ValueError("its rule has an RSCALE, as for a lunar calendar, which is not supported")
    filters = [name for name in rule if name.startswith("BY")]
    if frequency == "SECONDLY" or (frequency == "MINUTELY" and filters):
        raise _too_often()
    if (
        prod(len(rule.get(name, [0])) for name in ("BYHOUR", "BYMINUTE", "BYSECOND"))
        > MAX_TIMES_A_DAY
    ):
        raise TooLarge(f"Its recurrence rule names more than {MAX_TIMES_A_DAY} times of day.")
    if not frequency or not 1 <= rule.get("INTERVAL", [1])[0] <= MAX_INTERVAL:
        raise ValueError(f"its rule needs a FREQ, and an INTERVAL from 1 to {MAX_INTERVAL:,}")
    positions = len(rule.get("BYSETPOS", ()))
    if positions > (MAX_POSITIONS if frequency in ("WEEKLY", "MONTHLY", "YEARLY") else 0):
        raise ValueError(
            f"only weekly or rarer rules can have BYSETPOS, with {MAX_POSITIONS} values"
        )
    # dateutil seeks a rule's next date until the year 9999. The calendar repeats every 400 years,
    # so a rule for 30 February is found out soonest in the last of those cycles.
    late = start.replace(year=start.year + (9900 - start.year) // 400 * 400)
    return without_end(rule, late)


def _too_often() -> TooLarge:
    return TooLarge(f"Its recurrence rule repeats more than {MAX_REPEATS:,} times, the limit.")
