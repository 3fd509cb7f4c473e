"""Calendar programs write "for ever" as 31 December 9999, which some zones have no time for."""

from datetime import date
from typing import TypeVar

LAST_DAY = date(9999, 12, 29)

Moment = TypeVar("Moment", bound=date)


def within_reach(moment: Moment) -> Moment:
    """Move a date back to `LAST_DAY` if it is later, so that any time zone can show it."""
    if moment.toordinal() > LAST_DAY.toordinal():
        return moment.replace(day=LAST_DAY.day)
    return moment
