"""What an event's title says about it."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from routines.common.choices import EventKind

_UNSPACED = re.compile(r"[\u1100-\u11ff\u2600-\u27bf\u3040-\u9fff\U0001f300-\U0001faff]")
_UNMARKED = {0x142: "l", 0x131: "i"}  # Polish and Turkish letters that Unicode does not decompose.
_CLOCK = re.compile(r"\b\d+(?: ?(?:am|pm|a|p|h|hr|hrs|uhr))?\b|\b(?:to|till|until)\b")
# "BA 117 LHR-JFK", or "LHR → JFK".
_FLIGHT = re.compile(
    r"\b[A-Z][A-Z\d] ?\d{1,4}\b.*\b[A-Z]{3}\W+(?:to )?[A-Z]{3}\b"
    r"|^[A-Z]{3} ?(?:→|->|>|to) ?[A-Z]{3}\b"
)
_AWAY = re.compile(
    r"(?:i m |i am )?(?:away|busy|unavailable|not available|ooo|oof|out of (?:the )?office"
    r"|out of town|abwesend|abwesenheit|beschaftigt|verreist|absente?|occupee?|indisponible"
    r"|ausente|ocupad[oa]|fuera de la oficina|assente|occupat[oa]|fuori ufficio|afwezig|bezet"
    r"|занята?|不在|外出)(?:$| (?:all|in|at|on|for|to|until|till|with|from|day|bis|en|a|\d+)\b)"
)


class _Words(NamedTuple):
    misleading: re.Pattern[str]
    whole: dict[str, EventKind]
    groups: list[tuple[EventKind, re.Pattern[str]]]


@lru_cache(maxsize=4096)
def guess_kind(title: str) -> EventKind:
    words, plain = _words(), _plain(title)
    if kind := words.whole.get(" ".join(_CLOCK.sub(" ", plain).split())):
        return kind
    plain = words.misleading.sub("_", plain)
    found = (kind for kind, phrases in words.groups if phrases.search(plain))
    return next(found, EventKind.TRAVEL if _FLIGHT.search(title) else EventKind.OTHER)


def says_away(title: str) -> bool:
    """Only at the title's start: "Sam away" is about somebody else."""
    return bool(_AWAY.match(_plain(title)))


def _plain(text: str, keep: str = "") -> str:
    letters = unicodedata.normalize("NFKD", text.casefold().translate(_UNMARKED))
    return " ".join(
        "".join(
            each if each.isalnum() or each in keep or _UNSPACED.match(each) else " "
            for each in letters
            if not unicodedata.combining(each)
        ).split()
    )


def _phrases(listed: str) -> list[str]:
    return [_plain(phrase, keep="*#") for phrase in listed.split(",")]


def _any_of(listed: str) -> re.Pattern[str]:
    phrases = [each.replace("*", r"\w*").replace("#", r"\d\w*") for each in _phrases(listed)]
    spaced = "|".join(each for each in phrases if not _UNSPACED.search(each))
    return re.compile("|".join([rf"\b(?:{spaced})\b", *filter(_UNSPACED.search, phrases)]))


@cache
def _words() -> _Words:
    table = tomllib.loads(Path(__file__).with_name("title_words.toml").read_text("utf-8"))
    whole = table["whole"].items()
    return _Words(
        _any_of(table["misleading"]),
        {phrase: EventKind(kind) for kind, listed in whole for phrase in _phrases(listed)},
        [(EventKind(group["kind"]), _any_of(group["words"])) for group in table["groups"]],
    )
