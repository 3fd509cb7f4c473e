"""Checking that the member gave all that a medication says."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from routines.commitments.read_words import NUMBERS
from routines.common.medication_words import DRUG
from routines.common.weekdays import weekday_named
from routines.timing.local_time import minute_of_day
from routines.timing.parse_times import HALF_DAY, ParsedTime, range_at
from routines.timing.repeats import WEEKDAY_CODES, rule_parts

_STOPS = re.compile(
    r"\b(?:stop|remov|delet|cancel|drop|finish|discontinu|no longer|no more|any ?more|off\b|rid of)"
)
_AMOUNT = re.compile(
    r"(\d+(?:[./]\d+)?)(?: ?(mg|milligram|mcg|µg|microgram|gram|g|ml|iu|unit|puff)s?\b)?"
)
_SAME_UNIT = {"milligram": "mg", "µg": "mcg", "microgram": "mcg", "gram": "g"}
_BARE_HOUR = re.compile(
    r"\b(?:at|to|and|around) (\d{1,2})\b(?![:.]\d| ?[ap]\.?m\b)"
    r"|\b(\d{1,2}) (?:o.?clock|in the|at n)"
)
_ANCHOR_WORDS = {
    "waking": r"\bwak(?:e|ing)|\bget up|\bfirst thing",
    "breakfast": "breakfast|each meal|every meal",
    "lunch": "lunch|each meal|every meal",
    "dinner": "dinner|supper|evening meal|each meal|every meal",
    "bed": r"\bbed|\bsleep",
}
_DAILY = r"daily|nightly|everyday|\b(?:every|each|a|per) (?:day|morning|afternoon|evening|night)"
_NOT_DAILY = r"weekly|\b(?:once|twice|times) (?:a|per) (?:week|month)|days? only|only on|\bexcept\b"
_NOT_EVERY = r"\bevery (\d+) (?:day|week|month)|\bevery (?:other|second)|\balternate|\bfortnight"
_DATED = (
    r"\b(?:until|till|through|from|start|begin|stop|end|next|to(?:day|night|morrow)|for \w+ [dwm])"
)


def asks_to_stop(said: str) -> bool:
    return bool(_STOPS.search(said.lower()))


def not_stated(fields: Mapping[str, Any], said: str) -> list[str]:
    """Which of a medication's name, dose, time, days and dates the member did not say.

    Only the fields that are given are checked.
    """
    said, title = _in_digits(said), _in_digits(fields.get("title", ""))
    borne_out = {
        "name": all(drug in said for drug in DRUG.findall(title)),
        "dose": _amounts(title, exact=True) <= _amounts(said),
        "time": _time_is_stated(fields, said),
        "days": "rrule" not in fields or _days_are_stated(fields["rrule"], said),
        "dates": not (fields.get("start") or fields.get("end")) or re.search(_DATED, said),
    }
    return [name for name, is_stated in borne_out.items() if not is_stated]


def _in_digits(text: str) -> str:
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", " ".join(text.lower().split()))
    words = NUMBERS | {"half": "1/2"}
    return re.sub(r"[a-z]+", lambda word: str(words.get(word[0], word[0])), text)


def _amounts(text: str, *, exact: bool = False) -> set[tuple[str, str]]:
    found = {(number, _SAME_UNIT.get(unit, unit)) for number, unit in _AMOUNT.findall(text)}
    return found if exact else found | {(number, "") for number, _ in found}


def _time_is_stated(fields: Mapping[str, Any], said: str) -> bool:
    if anchor := fields.get("anchor"):
        return bool(re.search(_ANCHOR_WORDS[anchor], said))
    times = [fields[name] for name in fields.keys() & {"at", "earliest", "latest"}]
    minutes = {minute_of_day(at) for at in times if at is not None}
    is_missing = "anchor" in fields and not minutes
    return not is_missing and minutes <= set(_minutes_named(said))


def _minutes_named(said: str) -> Iterator[int]:
    """An hour that could be either, as in "at 8", counts only with a word such as "morning"."""
    named = [ParsedTime(int(a or b) * 60, int(a or b) > 12) for a, b in _BARE_HOUR.findall(said)]
    for word in re.finditer(r"(?<![\w:.])\w", said):
        if found := range_at(said, word.start()):
            starts = found[0].starts()
            named.append(ParsedTime(starts[0]) if len(starts) == 1 else found[0].start)
    for each in named:
        early = each.minutes % HALF_DAY
        if each.certain:
            yield each.minutes
            continue
        if re.search("morning|breakfast", said) or ("night" in said and early < 5 * 60):
            yield early
        if re.search("afternoon|evening|lunch", said) or ("night" in said and early >= 5 * 60):
            yield early + HALF_DAY


def _days_are_stated(rrule: str | None, said: str) -> bool:
    parts = rule_parts(rrule or "FREQ=DAILY")
    interval = parts.get("INTERVAL", "1")
    gaps = {number or "2" for number in re.findall(_NOT_EVERY, said)}
    if interval not in (gaps or {"1"}):
        return False
    if parts["FREQ"] == "DAILY" and "BYDAY" not in parts:
        return interval != "1" or bool(re.search(_DAILY, said) and not re.search(_NOT_DAILY, said))
    if "BYDAY" not in parts:
        return parts["FREQ"][:4].lower() in said and all(
            number in re.findall(r"\d+", said) or (number == "-1" and "last" in said)
            for number in filter(None, parts.get("BYMONTHDAY", "").split(","))
        )
    days = {weekday_named(word) for word in re.findall(r"[a-z]+", said)}
    if re.search(r"weekday|mon\w* ?(?:to|-|through) ?fri", said):
        days |= set(range(5))
    if "weekend" in said:
        days |= {5, 6}
    return {WEEKDAY_CODES.index(code[-2:]) for code in parts["BYDAY"].split(",")} <= days
