"""The days and times in a member's message, as the only values that a small model may give.

Such a model miscounts days, and copies times from its prompt. Whenever the message might mean a
time that it does not spell out, nothing is narrowed.
"""

import re
from typing import NamedTuple

from holistic.llm.tools import ToolContext
from routines.tools.find_task import DAYS_AWAY, WEEKDAYS

_DAY = re.compile(rf"\b({'|'.join([*DAYS_AWAY, *WEEKDAYS])})\b")
_LENGTH = re.compile(r"\b(?:\d+|half(?:.an)?|an?|one|two|three).?(?:hours?|hrs?|min(?:ute)?s?)\b")
_TIME = re.compile(r"\b(\d{1,2})(?:[:.]([0-5]\d))? ?([ap])\.?m\b|\b(\d{1,2}):([0-5]\d)\b")
_UNSTATED = re.compile(
    r"\d|\b(?:before|after|later|earlier|back|forward|by|past|quarter|half|next|last|week|month"
    r"|noon|midday|midnight|and|then|also|or|not|same|until|till|time|utc|gmt|[ecmp][sd]?t)\b"
)


class Stated(NamedTuple):
    days: list[str]
    times: list[str]
    has_length: bool


def stated_in(message: str) -> Stated:
    words, lengths = _LENGTH.subn("", message.casefold())
    if _UNSTATED.search(_TIME.sub("", words)):
        return Stated([], [], has_length=False)
    times = [each for found in _TIME.finditer(words) for each in _readings(found)]
    days = ["today" if day == "tonight" else day for day in _DAY.findall(words)]
    return Stated([*dict.fromkeys(days)], [*dict.fromkeys(times)], has_length=bool(lengths))


def _readings(found: re.Match[str]) -> list[str]:
    hour, minutes = int(found[1] or found[4]), found[2] or found[5] or "00"
    if found[3]:
        hours = [hour % 12 + 12 * (found[3] == "p")]
    else:
        is_certain = hour > 12 or found[4].startswith("0")
        hours = [hour] if is_certain else [hour % 12, hour % 12 + 12]
    return [f"{each:02}:{minutes}" for each in hours]


def _stated(context: ToolContext) -> Stated:
    if context.message_id is None:
        return stated_in("")
    said = context.member.messages.filter(pk=context.message_id).values_list("text", flat=True)
    return stated_in(said.first() or "")


def event_times(context: ToolContext) -> dict[str, list[str]]:
    days, times, has_length = _stated(context)
    if not (moments := [f"{day} {time}" for day in days for time in times]):
        return {}
    # An event with no end lasts an hour, which is better than an end that was made up.
    return {"start": moments} | ({"end": []} if len(times) == 1 and not has_length else {})


def new_task_times(context: ToolContext) -> dict[str, list[str]]:
    days, times, _ = _stated(context)
    return {name: each for name, each in (("start_time", times), ("date", days)) if each}


def moved_task_times(context: ToolContext) -> dict[str, list[str]]:
    days, times, _ = _stated(context)
    either_day = [*dict.fromkeys([*days, "today"])] if days else []
    given = {"start_time": times, "date": either_day, "to_date": either_day}
    return {name: each for name, each in given.items() if each}


def habit_times(context: ToolContext) -> dict[str, list[str]]:
    times = _stated(context).times
    return {"time": times} if len(times) == 1 else {}
