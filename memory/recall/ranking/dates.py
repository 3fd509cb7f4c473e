"""The days that a query names: "8 May 2023", "May 8", "in June", "2023", "yesterday"."""

import calendar
import re
from collections.abc import Iterator
from datetime import date, timedelta

from memory.recall.ranking.vocabulary import MONTHS

Period = tuple[date, date]

_YEAR = r"(?P<year>(?:19|20)\d\d)"
_MONTH = rf"(?P<month>{'|'.join(f'{name}|{name[:3]}' for name in MONTHS)}|sept)\b\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
# The most exact form is first. A month alone needs a preposition: "may" and "march" are also verbs.
_FORMS = [
    re.compile(form)
    for form in (
        rf"(?<!\d){_YEAR}[-/年](?P<month>\d\d?)(?:[-/月](?P<day>\d\d?))?(?!\d)",
        rf"\b{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?",
        rf"\b{_MONTH} (?:the )?{_DAY}(?:,? ?{_YEAR})?",
        rf"\b{_MONTH},? (?:of )?{_YEAR}",
        rf"\b(?:in|of|during|last|this|early|mid|late)[ -]{_MONTH}",
        rf"(?<!\d){_YEAR}(?!\d)",
    )
]
_DAYS_BACK = {"today": (0, 0), "yesterday": (1, 1), "last week": (13, 1), "last month": (61, 1)}


def named_periods(folded: str, *, years: range, today: date) -> list[Period]:
    """Each period's first and last day. A date with no year is looked for in each of `years`."""
    periods: list[Period] = []
    for form in _FORMS:
        for match in form.finditer(folded):
            periods.extend(_periods(match.groupdict(), years))
        folded = form.sub(" ", folded)
    periods.extend(
        (today - timedelta(first), today - timedelta(last))
        for phrase, (first, last) in _DAYS_BACK.items()
        if re.search(rf"\b{phrase}\b", folded)
    )
    return periods


def _periods(parts: dict[str, str | None], years: range) -> Iterator[Period]:
    named_year, named_month, day = parts.get("year"), parts.get("month"), parts.get("day")
    for year in [int(named_year)] if named_year else years:
        if named_month is None:
            yield date(year, 1, 1), date(year, 12, 31)
            continue
        month = _month_number(named_month)
        try:
            first = date(year, month, int(day or 1))
        except ValueError:  # "31 June" names no day.
            continue
        yield first, first if day else first.replace(day=calendar.monthrange(year, month)[1])


def _month_number(month: str) -> int:
    if month.isdecimal():
        return int(month)
    return next(number for number, name in enumerate(MONTHS, 1) if name.startswith(month))
