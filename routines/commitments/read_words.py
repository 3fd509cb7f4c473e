"""Reads a commitment's time and days from plain words, as staff and the companion give them."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, date, datetime, time
from typing import Any

from holistic.errors import Invalid, as_invalid
from routines.commitments.checks import REPEATS, TIMINGS
from routines.commitments.wording import DAY_SETS, UNITS
from routines.common.weekdays import weekday_named
from routines.timing.local_time import DAY_MINUTES
from routines.timing.parse_times import parse_time, range_at
from routines.timing.repeats import WEEKDAY_CODES

_NUMBER_WORDS = "one two three four five six seven eight nine ten eleven twelve"
NUMBERS = {word: number for number, word in enumerate(_NUMBER_WORDS.split(), 1)}
_PARTS_OF_DAY = {"morning": "by noon", "afternoon": "12:00 to 17:00", "evening": "after 17:00"}
_ANCHORS = {
    "waking": r"(?:(?:on|at|after|upon) )?waking(?: up)?|(?:when \w+ )?wakes?(?: up)?",
    "bed": r"(?:(?:before|at) )?bed(?: ?time)?",
    **{meal: f"(?:(?:with|at|after) )?{meal}" for meal in ("breakfast", "lunch", "dinner")},
}
_SYNONYMS = {
    r"\b(?:daily|nightly|everyday|once a day|every (?:morning|evening|night))\b": "every day",
    r"\bfortnightly\b": "every 2 weeks",
    r"\b(once|twice|times) weekly\b": r"\1 a week",
    r"\b(week|month|year)ly\b": r"every \1",
    r"\bother\b": "2",
    r"\bonce\b": "1 times",
    r"\btwice\b": "2 times",
}
_TIME_HINT = "Write it like 7 pm, 17:00 to 20:00, after 6 pm, with breakfast or any time."
_DAYS_HINT = "Write it like daily, Mon, Wed, Fri, weekdays, every other day or 3 times a week."


def fields_from_words(time: str | None, days: str | None) -> dict[str, Any]:
    """A commitment's fields. Those of an argument that is None are left out."""
    fields: dict[str, Any] = {}
    for name, words, read, kinds in (
        ("time", time, _read_time, TIMINGS),
        ("days", days, _read_days, REPEATS),
    ):
        if words is not None:
            try:
                fields |= dict.fromkeys(each for kind in kinds for each in kind) | read(words)
            except ValueError as error:
                raise Invalid({name: str(error)}) from None
    return fields


@contextmanager
def faults_by_words(**other_names: str) -> Iterator[None]:
    """Report a refusal of the fields that the words became under `time` and `days`."""
    names = {each: "time" for kind in TIMINGS for each in kind}
    names |= {each: "days" for kind in REPEATS for each in kind} | other_names
    try:
        with as_invalid():
            yield
    except Invalid as problem:
        errors = {names.get(name, name): messages for name, messages in problem.errors.items()}
        raise Invalid(errors, **{k: v for k, v in problem.extra.items() if k != "errors"}) from None


def read_rule(words: str) -> str:
    """A recurrence rule from words, such as "every 2 weeks on Mon". A rule stays as it is."""
    if "FREQ=" in words.upper():
        return words.strip()
    text, ending = _plain(words), ""
    if found := re.search(r",? until (.+)$", text):
        text, ending = text[: found.start()], f";UNTIL={_read_date(found[1]):%Y%m%d}"
    elif found := re.search(r",? (\d+) times in all$", text):
        text, ending = text[: found.start()], f";COUNT={found[1]}"
    every = re.fullmatch(r"every (?:(\d+) )?(day|week|month|year)s?(?: on (.+))?", text)
    interval, unit, days = every.groups() if every else (None, "week", text)
    rule = f"FREQ={next(name for name, each in UNITS.items() if each == unit)}"
    rule += f";INTERVAL={interval}" if interval else ""
    if days is None:
        return rule + ending
    if chosen := _days_of_month(days) if unit == "month" else _weekdays(days):
        return f"{rule};{chosen}{ending}"
    raise ValueError(f"“{words[:40]}” names no days. {_DAYS_HINT}")


def _read_time(words: str) -> dict[str, Any]:
    text = " ".join(words.casefold().split())
    text = _PARTS_OF_DAY.get(re.sub(r"^(?:in the |every )|s$", "", text), text)
    if re.fullmatch(r"(?:at )?any(?: ?time)?|flexible|", text):
        return {}
    for anchor, pattern in _ANCHORS.items():
        if re.fullmatch(pattern, text):
            return {"anchor": anchor}
    word, _, rest = text.partition(" ")
    if word in ("at", "between", "from"):
        word, text = "", rest.replace(" and ", " to ") if word == "between" else rest
    found = range_at(text)
    if found and found[0].end and found[1] == len(text):
        first = found[0].starts(on_24_hours=True)[0]
        last = (first + (found[0].length(first, on_24_hours=True) or 0)) % DAY_MINUTES
        return {"earliest": time(*divmod(first, 60)), "latest": time(*divmod(last, 60))}
    edge = {"after": "earliest", "before": "latest", "by": "latest"}.get(word)
    with suppress(ValueError):
        return {edge: parse_time(rest)} if edge else {"at": parse_time(text)}
    raise ValueError(f"“{words[:40]}” is not one clear time. {_TIME_HINT}")


def _read_days(words: str) -> dict[str, Any]:
    text = _plain(words)
    if found := re.fullmatch(r"(\d+) ?(?:times?|days?|x)? ?(?:an?|per|every|/) ?week", text):
        return {"times_per_week": int(found[1])}
    if re.fullmatch(r"\d+ ?(?:times|x) (?:a|per|every) day", text):
        raise ValueError("Add one commitment for each time of day.")
    return {} if text in ("", "every day") else {"rrule": read_rule(words)}


def _plain(words: str) -> str:
    text = " ".join(str(NUMBERS.get(word, word)) for word in words.casefold().split())
    text = re.sub(r"\beach\b", "every", text)
    for pattern, plain in _SYNONYMS.items():
        text = re.sub(pattern, plain, text)
    # "Every other Tuesday"
    return re.sub(r"^every (\d+) (?!(?:day|week|month|year)s?\b)", r"every \1 weeks on ", text)


def _weekdays(text: str) -> str:
    text = re.sub(r" ?(?:[-\u2013]|\bto\b|\bthrough\b) ?", "-", text)
    days: set[str] = set()
    for word in set(re.findall(r"[^\s,/&]+", text)) - {"every", "on", "at", "the", "and"}:
        if named := DAY_SETS.get(word) or DAY_SETS.get(f"{word}s"):
            days.update(named.split(","))
            continue
        first, last = map(weekday_named, (word.partition("-")[0], word.rpartition("-")[2]))
        if first is None or last is None:
            return ""
        days.update(WEEKDAY_CODES[(first + n) % 7] for n in range((last - first) % 7 + 1))
    return f"BYDAY={','.join(code for code in WEEKDAY_CODES if code in days)}" if days else ""


def _days_of_month(text: str) -> str:
    """From "the 1st, 15th" or "the last Fri"."""
    for number, word in enumerate(("first", "second", "third", "fourth"), 1):
        text = text.replace(word, str(number))
    text = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b|\b(?:the|day)\b", "", text).replace("last", "-1")
    parts = [part.split() for part in re.split(r",|\band\b", text) if part.strip()]
    if all(len(part) == 1 and re.fullmatch(r"-?\d+", part[0]) for part in parts):
        return f"BYMONTHDAY={','.join(part[0] for part in parts)}" if parts else ""
    days = [weekday_named(part[1]) if len(part) == 2 else None for part in parts]
    codes = [p[0] + WEEKDAY_CODES[d] for p, d in zip(parts, days, strict=True) if d is not None]
    return f"BYDAY={','.join(codes)}" if len(codes) == len(parts) else ""


def _read_date(text: str) -> date:
    for form in ("%Y-%m-%d", "%d %b %Y", "%d %B %Y"):
        with suppress(ValueError):
            return datetime.strptime(text, form).replace(tzinfo=UTC).date()
    raise ValueError("Write the last day like 31 Mar 2027.")
