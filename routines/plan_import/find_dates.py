"""Finds dates in a plan's words. What each one means is left to `holistic.tables.dates`."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from enum import IntEnum

from holistic.tables.dates import read_date
from routines.common.weekdays import weekday_named
from routines.timing.local_time import YEARS

NEAR = timedelta(days=90)
"""A date with no year is read if it is this close to today."""
_NEAR_WITH_WEEKDAY = timedelta(days=366)

_WEEKDAY = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|wed|thur?s?|fri|sat|sun)\b"
# In small letters, "may" and "march" are verbs unless a year follows.
_MONTH = (
    r"(?:(?:jan|febr)uary|april|june|july|august|(?:septem|octo|novem|decem)ber|(?-i:M)a(?:y|rch)"
    r"|ma(?:y|rch)(?=(?: \d\d?\w{0,2})?,? \d{4})|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)"
    r"(?![^\W\d])"
)
_ORDINAL = r"\d\d?(?:st|nd|rd|th)"
_SPELLED = r"[a-z-]{0,12}(?:first|second|third|[a-z]{3}th)\b"
_DAY = rf"(?:{_ORDINAL}|\d\d?)(?!\w|[:.]\d| ?(?:[ap]\.?m\b|min|hour|km|mile|step))"
_YEAR = r"(?:(?:,? |[,/-]|(?<=[a-z]))(?:\d{4}|['\u2019]\d\d)|[/-]\d\d|,? \d\d(?=$|[)*]))(?![\d:])"
_FORMS = [
    r"\d{4}(?P<mark>[./-])\d\d?(?P=mark)\d\d?(?!\d)",
    r"\d\d?(?P<other_mark>[./-]) ?\d\d?(?P=other_mark) ?(?:\d{4}|\d\d)(?![\d:])",
    # The first figure of `Day 3 December 19, 2026` is no part of its date.
    rf"(?<!\bday )(?<!\bweek )(?:{_ORDINAL}|\d\d?\.?)(?: of |[ /-])?{_MONTH}"
    rf"(?! {_DAY},? \d{{4}})(?:\.?{_YEAR})?",
    rf"(?:\d{{4}}[ /-])?{_MONTH}\.?(?: the |[ /-]){_DAY}(?:{_YEAR})?",
    # With no year, only a weekday tells figures from a fraction.
    r"(?(before)\d\d?/\d\d?(?![\d/])|(?!))",
    # These can't be read, but they show that a date was meant.
    rf"(?P<partial>{_MONTH},? \d{{4}}\b|\d\d?\.? (?:de )?[^\W\d]{{3,12}}\.? (?:de )?20\d\d\b"
    rf"|\d{{4}} ?[年년].{{1,4}}[月월]|(?(before){_ORDINAL}\b|(?!)))",
]
_DATE = re.compile(
    rf"(?<![^\W_])(?<!\d[:./])(?:(?P<before>{_WEEKDAY})\.?(?:,|:| [-\u2013\u2014])? (?:the )?)?"
    rf"(?P<date>{'|'.join(_FORMS)})(?:(?:,| [-\u2013\u2014])? \(?(?P<after>{_WEEKDAY}))?",
    re.IGNORECASE,
)
_RANGE_BEFORE = re.compile(r"(?<!\w)\d\d?(?:st|nd|rd|th)?(?:[-\u2013/]| (?:to|and|&) )$")
_RANGE_AFTER = re.compile(rf"(?:[-\u2013/]| (?:to|and|&) ){_DAY}", re.IGNORECASE)
_YEAR_APART = re.compile(r"(?:\W{1,4}| of )(\d{4})(?![\d:])")
# What is left of a date that is misspelled, shortened or spelled out.
_TRACE = re.compile(
    rf"(?<![\w.:/])(?:\d\d?/\d\d?\b|\d\d?\.\d\d?\.|20\d{{6}}\b|\d\d? \d\d? 20\d\d\b"
    rf"|[^\W\d]{{3,12}} {_DAY}, 20\d\d\b|{_WEEKDAY},? {_DAY}$"
    r"|(?:tomorrow|yesterday)(?:$|['\u2019]s (?:plan|routine|schedule))"
    rf"|{_MONTH} (?:the )?{_SPELLED}|{_SPELLED} (?:of )?{_MONTH})",
    re.IGNORECASE,
)
_BARE_FIGURES = re.compile(r"\d{8}|\d\d?[./]\d\d?\.?")
_HAS_YEAR = re.compile(r"\d{4}|\w+\W+\w+\W+\w")
_NO_DATE = {"", "today", "none", "null", "n/a", "-"}


class Certainty(IntEnum):
    """How certain it is that a date is the plan's own. Only the most certain in a file count."""

    OF_ANOTHER_OBJECT = 0
    MENTIONED = 1
    OF_A_PART = 2
    STATED = 3


@dataclass(frozen=True)
class FoundDate:
    text: str
    certainty: Certainty
    core: str = ""
    """Without its weekday. It is empty if the text is not a whole date."""
    weekday: int | None = None

    @property
    def has_year(self) -> bool:
        return bool(_HAS_YEAR.search(self.core))

    def days(self, around: date) -> set[date]:
        """The days that its figures can mean, ignoring its weekday."""
        texts = [self.core]
        if self.core and not self.has_year:
            mark = _mark_in(self.core)
            texts = [f"{self.core}{mark}{around.year + offset}" for offset in (-1, 0, 1)]
        days = set()
        for text in texts:
            for day_first in (True, False):
                with suppress(ValueError, ArithmeticError):
                    days.add(read_date(text, day_first=day_first).date())
        return {day for day in days if day.year in YEARS}

    def readings(self, around: date) -> set[date]:
        """The days that also match its weekday and, if it has no year, are close to `around`."""
        near = NEAR if self.weekday is None else _NEAR_WITH_WEEKDAY
        return {
            day
            for day in self.days(around)
            if self.weekday in (None, day.weekday())
            and (self.has_year or abs(day - around) <= near)
        }


def dates_in(text: str, certainty: Certainty = Certainty.STATED) -> list[FoundDate]:
    return [found for _, found in placed_dates(" ".join(text.split()), certainty)]


def placed_dates(line: str, certainty: Certainty) -> Iterator[tuple[int, FoundDate]]:
    """Each date in the line, with the position at which it starts."""
    for match in _DATE.finditer(line):
        start, end = match.span()
        before = _RANGE_BEFORE.search(line, max(start - 10, 0), start)
        after = _RANGE_AFTER.match(line, end)
        if before or after or match["partial"]:
            start, end = before.start() if before else start, after.end() if after else end
            yield start, FoundDate(line[start:end], certainty)
            continue
        weekday = match["before"] or match["after"]
        number = weekday_named(weekday[:3]) if weekday else None
        text = match[0] + ")" * match[0].count("(")
        found = FoundDate(text, certainty, _plain(match["date"]), number)
        if not found.has_year and (year := _YEAR_APART.match(line, end)):
            core = f"{found.core}{_mark_in(found.core)}{year[1]}"
            found = replace(found, text=line[start : year.end()], core=core)
        yield start, found


def traces_in(title: str) -> list[FoundDate]:
    """Find what looks like a garbled date in a title, so that it is not silently ignored."""
    return [FoundDate(trace[0], Certainty.MENTIONED) for trace in _TRACE.finditer(title)]


def labelled_dates(value: str, certainty: Certainty = Certainty.STATED) -> list[FoundDate]:
    """What follows a label such as `Date:` was meant as a date, even if it holds none."""
    value = " ".join(value[:200].split())
    if value.casefold() in _NO_DATE:
        return []
    core = value.removesuffix(".") if _BARE_FIGURES.fullmatch(value) else ""
    return dates_in(value, certainty) or [FoundDate(value[:60], certainty, core)]


def is_on(dates: list[FoundDate], day: date | None) -> bool:
    if day is None:
        return False
    # Parsing is slow, and a file may hold thousands of days.
    figures = re.compile(rf"(?<!\d)0?{day.day}(?!\d)|\d{{8}}")
    own = (each for each in dates if each.certainty is not Certainty.OF_ANOTHER_OBJECT)
    return any(figures.search(each.core) and day in each.readings(day) for each in own)


def _mark_in(core: str) -> str:
    return next((mark for mark in "/." if mark in core), " ")


def _plain(text: str) -> str:
    """`the 19th of Dec. '26` is `19 Dec 26`. A date that is all figures stays as it is."""
    if not re.search(r"[^\W\d]", text):
        return text
    parts = re.findall(rf"\d+|{_MONTH}", re.sub(r"(?<=\d)(?=\D)", " ", text.title()), re.IGNORECASE)
    return " ".join(parts)
