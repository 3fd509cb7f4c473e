"""The days and times in a member's message, as the only values that a small model may give.

Such a model miscounts days, and copies times from its prompt. Whenever the message might mean a
time that it does not spell out, nothing is narrowed.
"""

import re
from typing import NamedTuple

from routines.timing.parse_times import range_at
from routines.tools.find_task import DAYS_AWAY, WEEKDAYS

_DAY = re.compile(rf"\b({'|'.join([*DAYS_AWAY, *WEEKDAYS])})\b")
_LENGTH = re.compile(r"\b(?:\d+|half(?:.an)?|an?|one|two|three).?(?:hours?|hrs?|min(?:ute)?s?)\b")
_NUMBER = re.compile(r"(?<![\w:.])\d")
_RANGE_MARK = re.compile(r"[-\u2010-\u2015~]|to|till?")
_A_TIME = "@"
_UNSTATED = re.compile(
    r"\d|\b(?:before|after|later|earlier|back|forward|by|past|quarter|half|next|last|week(?:end)?|month"
    r"|noon|midday|midnight|and|then|also|or|not|same|until|till|time|utc|gmt|[ecmp][sd]?t)\b"
    r"|\bon (?!\w+days?\b|my\b|today)|\bin (?!my\b|the\b|today)"
)
_REPEATS = re.compile(r"\b(?:every|each|\w+ly|\w+days|weekends?|times|once|twice)\b", re.IGNORECASE)
_ENDS_WITH_WHEN = re.compile(rf"\bto (?:{_DAY.pattern}|{_A_TIME})(?: in my \w+| please)?\W*$")
_WHEN_AT_END = re.compile(
    rf"(?<=\S),? \(?(?:on |for )?(?:{_DAY.pattern},? )?(?:at )?{_A_TIME}\)?$", re.IGNORECASE
)
_LOOKS_UP = re.compile(r"(?:what|show|list|is there|is anything|do i have|am i)\b", re.IGNORECASE)
_ALL_COMING = re.compile(r"(?:what.s|what is|show me|list)(?: on| in)? my \w+\W*", re.IGNORECASE)
_TOWARDS = re.compile(r"\b(?:to|until|till)\b")


class Stated(NamedTuple):
    days: list[str]
    times: list[str]
    has_length: bool


def stated_in(message: str) -> Stated:
    words, lengths = _LENGTH.subn("", message.casefold())
    if _UNSTATED.search(_clocks(words)[0]):
        return Stated([], [], has_length=False)
    days = ["today" if day == "tonight" else day for day in _DAY.findall(words)]
    return Stated([*dict.fromkeys(days)], times_in(words), has_length=bool(lengths))


def times_in(words: str) -> list[str]:
    return _clocks(words)[1]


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


def day_of_task(said: str) -> str:
    """In "Move Friday's run to Sunday" it is Friday, and with no day before the "to", today."""
    days = _DAY.findall(_TOWARDS.split(said.casefold().replace("'s", ""))[0])
    return str(days[0]) if days else "today"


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
    _, *after = _TOWARDS.split(said.casefold(), maxsplit=1)
    if not (after and (days or times)):
        return {}
    to_days, to_times, _ = stated_in(after[0])
    given = {"date": [day_of_task(said)], "to_date": to_days}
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
    return habit_times(said) | ({} if is_renaming else {"title": []})
