"""The hours that a constraint's words give: "after noon", "before 10am", "from 8pm to 12pm"."""

import re
from dataclasses import dataclass
from datetime import time

from holistic.text.words import fold

# "After noon" lasts until the small hours, so that it holds for someone who is up past midnight.
NIGHT_ENDS = time(4)
MIDNIGHT = time(0)
PARTS_OF_THE_DAY = {"morning": (MIDNIGHT, time(12)), "evening": (time(18), NIGHT_ENDS)}
MARK = "qqhoursqq"

_COUNTED = "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
_NOON = "noon|midday|mediodia|midi|mittag"
_TIME = (
    rf"(?:(?:el|las?|dem) )?(?:(?:12 )?(?:{_NOON})|midnight|medianoche|minuit|mitternacht"
    rf"|(?:\d\d?(?:[:.h]\d\d)?|{_COUNTED})"
    r"(?: ?(?:[ap]\.m\.?|[ap]m|h|heures?|uhr|o.?clock))?"
    r"(?: (?:in the (?:morning|afternoon|evening)|at night|de la (?:manana|tarde|noche)"
    r"|du (?:matin|soir)|morgens|abends))?)(?![\w:])"
)
_NOT_A_TIME = r"(?! ?(?:week|month|year|day|hour|min|semana|mes|dia|semaine|mois|jour|woche|tag))"
_HOURS = re.compile(
    rf"(?:\b(?:from|between|entre|desde|de|von|zwischen) (?P<first>{_TIME}) (?:and|y|et|und) "
    rf"|(?:\b(?:from|between|desde|de|von) )?\b(?P<start>{_TIME})"
    r"(?: ?[-\u2013] ?| (?:to|until|till|a|hasta|bis) )"
    r"|\b(?P<before>before|until|till|earlier than|prior to|antes del?|hasta|avant|vor|bis) "
    r"|\b(?:after|past|later than|despues del?|a partir del?|apres|nach|ab) )"
    rf"(?P<end>{_TIME}){_NOT_A_TIME}"
    r"|\bin the (?P<part>morning|evening)s?\b"
)


@dataclass(frozen=True)
class Stretch:
    start: time
    end: time
    is_range: bool
    is_clear: bool
    """False when a time could be morning or evening."""


def mark_hours(text: str) -> tuple[str, list[Stretch]]:
    """The text with `MARK` in place of each stretch of hours, and those stretches."""
    stretches = []

    def mark(match: re.Match[str]) -> str:
        try:
            stretches.append(_stretch(match))
        except ValueError:
            return match[0]
        return f" {MARK} "

    return _HOURS.sub(mark, fold(text).replace(MARK, "?x")), stretches


def clock_times(text: str) -> list[time]:
    """Those written in digits, which can be read in any language."""
    found = re.findall(r"(?<!\d)([01]?\d|2[0-3])[:h\u65f6\u6642]([0-5]\d)(?!\d)", fold(text))
    return [time(int(hour), int(minute)) for hour, minute in found]


def _stretch(match: re.Match[str]) -> Stretch:
    if part := match["part"]:
        return Stretch(*PARTS_OF_THE_DAY[part], is_range=False, is_clear=True)
    end, is_clear = _clock(match["end"])
    if first := match["first"] or match["start"]:
        start, starts_clear = _clock(first)
        return Stretch(start, end, True, is_clear and starts_clear)
    if match["before"]:
        is_clear = (is_clear or (end.hour >= 6 and "." not in match["end"])) and end != MIDNIGHT
        return Stretch(MIDNIGHT, end, False, is_clear)
    if not is_clear and end.hour < 12:
        # Nobody means "after 3 in the morning", but "after 10" could be either.
        is_clear, end = end.hour <= 9, end.replace(hour=end.hour + 12)
    return Stretch(end, NIGHT_ENDS, False, is_clear)


def _clock(words: str) -> tuple[time, bool]:
    if re.search(rf"\b(?:{_NOON})", words):
        return time(12), True
    if re.search("midnight|medianoche|minuit|mitternacht", words):
        return MIDNIGHT, True
    if digits := re.search(r"(\d\d?)(?:[:.h](\d\d))?", words):
        hour, minute = int(digits[1]), int(digits[2] or 0)
    else:
        counted = enumerate(_COUNTED.split("|"), 1)
        hour, minute = next(n for n, word in counted if re.search(rf"\b{word}", words)), 0
    if hour <= 12 and re.search(r"p\.?m|afternoon|evening|night|tarde|noche|soir|abends", words):
        return time(hour % 12 + 12, minute), hour < 12 or "night" not in words
    if hour <= 12 and re.search(r"a\.?m|morning|manana|matin|morgens", words):
        return time(hour % 12, minute), True
    is_clear = hour >= 12 or bool(digits and digits[1].startswith("0"))
    # "Until 15.01" may be a date.
    is_clear &= not re.fullmatch(r"\d\d?\.(?:0[1-9]|1[0-2])", words)
    return time(0 if hour == 24 else hour, minute), is_clear
