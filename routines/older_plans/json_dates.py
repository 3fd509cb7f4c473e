"""The dates that a JSON object gives for the plan that it holds."""

from typing import Any

from routines.older_plans import vocabulary
from routines.older_plans.dates import Standing, WrittenDate, dates_in, labelled_dates, traces_in
from routines.older_plans.lines import LONGEST_LABEL
from routines.older_plans.text_dates import heading_dates

_ABOUT_THE_PLAN = {"meta", "metadata", "header", "info", "plan info", "plan details"}
_TITLES = {"title", "name", "plan name", "plan title", "day", "for", "plan for"}


def dates_of_object(value: Any, *, is_inner: bool = False) -> list[WrittenDate]:
    found = []
    for key, inner in value.items() if isinstance(value, dict) else ():
        words = vocabulary.words_of(key[:LONGEST_LABEL])
        if (role := vocabulary.role_of(words)) == "date":
            found += labelled_dates(_as_written(inner))
        elif words in _TITLES and isinstance(inner, str):
            found += heading_dates(title := inner[: 2 * LONGEST_LABEL]) or traces_in(title)
        elif words in _ABOUT_THE_PLAN and not is_inner:
            found += dates_of_object(inner, is_inner=True)
        elif isinstance(inner, str) and len(inner) <= LONGEST_LABEL and not role:
            found += dates_in(inner, Standing.MENTIONED)
    return found


def _as_written(value: Any) -> str:
    if isinstance(value, dict) and value.keys() >= {"year", "month", "day"}:
        return "{year}-{month}-{day}".format_map(value)
    return "" if value is None else str(value)
