"""The dates that a JSON object gives for the plan that it holds."""

from typing import Any

from routines.plan_import import labels
from routines.plan_import.find_dates import (
    Certainty,
    FoundDate,
    dates_in,
    labelled_dates,
    traces_in,
)
from routines.plan_import.lines import LONGEST_LABEL
from routines.plan_import.text_dates import heading_dates

_ABOUT_THE_PLAN = {"meta", "metadata", "header", "info", "plan info", "plan details"}
_TITLES = {"title", "name", "plan name", "plan title", "day", "for", "plan for"}


def dates_of_object(value: Any, *, is_inner: bool = False) -> list[FoundDate]:
    found = []
    for key, inner in value.items() if isinstance(value, dict) else ():
        words = labels.words_of(key[:LONGEST_LABEL])
        if (role := labels.role_of(words)) == "date":
            found += labelled_dates(_as_text(inner))
        elif words in _TITLES and isinstance(inner, str):
            found += heading_dates(title := inner[: 2 * LONGEST_LABEL]) or traces_in(title)
        elif words in _ABOUT_THE_PLAN and not is_inner:
            found += dates_of_object(inner, is_inner=True)
        elif isinstance(inner, str) and len(inner) <= LONGEST_LABEL and not role:
            found += dates_in(inner, Certainty.MENTIONED)
    return found


def _as_text(value: Any) -> str:
    if isinstance(value, dict) and value.keys() >= {"year", "month", "day"}:
        return "{year}-{month}-{day}".format_map(value)
    return "" if value is None else str(value)
