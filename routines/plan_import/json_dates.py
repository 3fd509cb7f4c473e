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
_DEEPEST_DATE = 3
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
        else:
            found += _nested_dates(inner, _DEEPEST_DATE)
    return found


def _nested_dates(value: Any, depth: int) -> list[FoundDate]:
    """Those in an object such as `user`, which may be the plan's date or may be a birthday."""
    found = []
    for key, inner in value.items() if depth and isinstance(value, dict) else ():
        if labels.role_of(key[:LONGEST_LABEL]) == "date":
            found += dates_in(_as_text(inner)[:LONGEST_LABEL], Certainty.OF_ANOTHER_OBJECT)
        else:
            found += _nested_dates(inner, depth - 1)
    return found


def _as_text(value: Any) -> str:
    if isinstance(value, dict) and value.keys() >= {"year", "month", "day"}:
        return "{year}-{month}-{day}".format_map(value)
    return "" if value is None else str(value)
