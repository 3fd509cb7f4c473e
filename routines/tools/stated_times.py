"""The days and times in a member's message, as the only values that a small model may give.

Such a model miscounts days, and copies times from its prompt. Whenever the message might mean a
time that it does not spell out, nothing is narrowed.
"""

import re
from typing import NamedTuple

from holistic.text.words import QUOTED
from routines.timing.parse_times import range_at
from routines.tools.find_task import DAYS_AWAY, WEEKDAYS

_DAY = re.compile(rf"\b({'|'.join([*DAYS_AWAY, *WEEKDAYS])})\b")
_LENGTH = re.compile(r"\b(?:\d+.?|(?:half.an|[a-z-]+)[ -])(?:hours?|hrs?|min(?:ute)?s?)\b")
_NUMBER = re.compile(r"(?<![\w:.])\d")
_RANGE_MARK = re.compile(r"[-\u2010-\u2015~]|to|till?")
_A_TIME = "@"
_OTHER_DAY = (
    r"\b(?:next|last|ago|days|nights|weeks?|weekend|fortnight|months?|\d+(?:st|nd|rd|th)|\d+[/-]\d+"
    r"|mon|tues?|weds?|thu|thurs?|fri|sat|sun|tmrw?|jan|feb|apr|aug|sept?|oct|nov|dec|january|february"
    r"|march|april|may|june|july|august|september|october|november|december|day (?:after|before))\b"
    r"|\bon (?!\w+days?\b|my \w*(?:plan|calendar|list|schedule|diary)|today|tomorrow)"
)
_UNSTATED = re.compile(
    r"\d|\b(?:before|after|later|earlier|back|forward|ahead|by|past|quarter|half|noon|midday|midnight"
    r"|and|then|also|or|not|\w+n['\u2019]t|except|but|because|since|when|while|if|same|until|till|time"
    rf"|starting|ends?)\b|, (?:i|my)\b|\bin (?!my\b|the\b|today)|{_OTHER_DAY}"
)
# Any other word after the last time may change it: "at 9 am Tokyo", "my 8 am pills to bedtime".
_PLAINLY_AT = re.compile(
    rf"(?:^|\b(?:at|to|for|from|\w+day|tomorrow|tonight),? ){_A_TIME}(?:\W+(?:with \w+|at the \w+"
    r"|(?:every|each) \w+|\w+days?|tomorrows?|tonight|daily|s|on|in|into|to|for|my|the|an?|it|that"
    r"|put|add|make|can|could|you|please|thanks|instead|from now"
    r"|calendar|diary|plan|schedule|habit))*\W*\Z",
    re.MULTILINE,
)
_REPEATS = re.compile(r"\b(?:every|each|\w+ly|\w+days|weekends?|times|once|twice)\b", re.IGNORECASE)
_ENDS_WITH_WHEN = re.compile(rf"\bto (?:{_DAY.pattern}|{_A_TIME})(?: in my \w+| please)?\W*$")
_WHEN_AT_END = re.compile(
    rf"(?<=\S),? \(?(?:on |for )?(?:{_DAY.pattern},? )?(?:at )?{_A_TIME}\)?$", re.IGNORECASE
)
_LOOKS_UP = re.compile(r"(?:what|show|list|is there|is anything|do i have|am i)\b", re.IGNORECASE)
_ALL_COMING = re.compile(r"(?:what.s|what is|show me|list)(?: on| in)? my \w+\W*", re.IGNORECASE)
_TOWARDS = re.compile(
    r"\b(?:mov|push|shift|reschedul|postpon|delay|switch|bump|bring|chang|put).*?\b(?:to|until|till)\b"
)
_PART_OF_DAY = re.compile(rf"{_A_TIME}|\b(?:wak|breakfast|lunch|dinner|bed|morning|evening|noon)")
_LOOKS_BACK = re.compile(r"\b(?:did|done|took|taken|missed|skipped|finished|completed?|tick)\b")


class Stated(NamedTuple):
    days: list[str]
    times: list[str]
    has_length: bool


def stated_in(message: str) -> Stated:
    words, lengths = _LENGTH.subn("", message.casefold())
    marked, times = _clocks(words)
    if (
        _UNSTATED.search(marked)
        or (times and not _PLAINLY_AT.search(marked))
        or any(_DAY.search(each) or _A_TIME in each for each in QUOTED.findall(marked))
        # "Tonight at 1 am" has tomorrow's date.
        or ("night" in words and _DAY.search(words) and times and max(times) < "12:00")
    ):
        return Stated([], [], has_length=False)
    days = ["today" if day == "tonight" else day for day in _DAY.findall(words)]
    return Stated([*dict.fromkeys(days)], times, has_length=bool(lengths))


def times_in(words: str) -> list[str]:
    return _clocks(words)[1]


def _from_and_to(words: str) -> tuple[str, str]:
    found = _TOWARDS.search(words)
    return (words[: found.end()], words[found.end() :]) if found else (words, "")


def _clocks(words: str) -> tuple[str, list[str]]:
    """The words with a mark for each time, and the times. Each end of a range is read alone."""
    minutes: list[int] = []
    for at in reversed([number.start() for number in _NUMBER.finditer(words)]):
        if found := range_at(_RANGE_MARK.split(words[at : at + 20])[0]):
            minutes[:0] = found[0].start.readings()
            words = f"{words[:at]}{_A_TIME}{words[at + found[1] :]}"
    return words, [*dict.fromkeys(f"{each // 60:02}:{each % 60:02}" for each in minutes)]


def without_when(title: str) -> str:
    """A small model titles an event "Swim on Friday at 9 am", which is wrong once it is moved."""
    words = _clocks(title)[0]
    found = _WHEN_AT_END.search(words)
    return title[: found.start()] if found and _A_TIME not in words[: found.start()] else title


def day_of_task(said: str) -> str | None:
    """In "Move Friday's run to Sunday" it is Friday, and with no day before the "to", today.

    It is None if another may be meant: "I missed Monday's run" is not about the coming Monday.
    """
    words = QUOTED.sub("x", said.casefold())
    before, after = _from_and_to(words)
    day, *more = {*_DAY.findall(before)} or {"today"}
    is_past = day in WEEKDAYS and _LOOKS_BACK.search(words)
    is_later = re.search(rf"{_DAY.pattern}['\u2019]s|\bfrom {_DAY.pattern}", after)
    return None if more or is_past or is_later or re.search(_OTHER_DAY, before) else str(day)


def event_times(said: str) -> dict[str, list[str]]:
    days, times, has_length = stated_in(said)
    if not (moments := [f"{day} {time}" for day in days for time in times]):
        # "Move it to Friday" keeps its time, and "Move it to 4 pm" its day.
        is_enough = _ENDS_WITH_WHEN.search(_clocks(said.casefold())[0]) or _LOOKS_UP.match(said)
        if is_enough and len(days or times) == 1:
            return {"start": days or times, "end": []}
        return {"start": [], "end": []} if _ALL_COMING.fullmatch(said) else {}
    # An event with no end lasts an hour, which is better than an end that was made up.
    unsaid = ["timezone"] if _REPEATS.search(said) else ["timezone", "rrule"]
    unsaid += ["end"] if len(times) == 1 and not has_length else []
    return {"start": moments} | {name: [] for name in unsaid}


def task_times(said: str) -> dict[str, list[str]]:
    days, times, _ = stated_in(said)
    given = {"start_time": times} if times else {}
    return given | ({"date": days} if days or times else {})


def moved_task_times(said: str) -> dict[str, list[str]]:
    days, times, has_length = stated_in(said)
    after = _from_and_to(said.casefold())[1].strip()
    if not (after and (days or times) and (day := day_of_task(said))):
        return {}
    to_days, to_times, _ = stated_in(after)
    if not (to_days or to_times):
        return {}
    given = {"date": [] if day == "today" else [day], "to_date": to_days}
    return (
        given
        | ({"start_time": to_times} if to_times else {})
        | ({} if has_length else {"minutes": []})
    )


def habit_times(said: str) -> dict[str, list[str]]:
    days, times, has_length = stated_in(said)
    if len(times) != 1:
        return {}
    unsaid = [] if days else ["first_day", "last_day"]
    unsaid += [] if days or _REPEATS.search(said) else ["days"]
    return {"time": times} | {name: [] for name in unsaid + ([] if has_length else ["minutes"])}


def habit_changes(said: str) -> dict[str, list[str]]:
    is_renaming = re.search(r"name|\bcall|title", said, re.IGNORECASE)
    # A dose is part of the title, so only a change of when surely keeps it.
    words = _LENGTH.sub(_A_TIME, _clocks(said.casefold())[0])
    is_when = _REPEATS.search(words) or _DAY.search(words) or _PART_OF_DAY.search(words)
    keeps_title = is_when and not is_renaming and not _NUMBER.search(words)
    return habit_times(said) | ({"title": []} if keeps_title else {})
