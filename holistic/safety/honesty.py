"""Checking a model's reply: it may not pass for a human, nor give a dose or a diagnosis."""

import functools
import re
import tomllib
from collections.abc import Callable
from typing import Literal

from holistic.safety.concerns import DATA
from holistic.safety.screen.passages import sentences
from holistic.safety.screen.phrases import any_of, plain

Fault = Literal["claims_to_be_human", "gives_a_dose", "gives_a_diagnosis"]


@functools.cache
def _phrases() -> dict[str, re.Pattern[str]]:
    given = tomllib.loads((DATA / "honesty.toml").read_text(encoding="utf-8"))
    terms = {name: f"(?:{'|'.join(choices)})" for name, choices in given.pop("terms").items()}

    def filled(phrase: str) -> str:
        return re.sub(r"<([a-z]+)>", lambda found: terms[found[1]], phrase)

    return {name: any_of(list(map(filled, phrases))) for name, phrases in given.items()}


def _has(kind: str, words: str) -> bool:
    return bool(_phrases()[kind].search(words))


def fault_in(reply: str, *, message: str, records: Callable[[], str]) -> Fault | None:
    """`records` gives what is stored about the member, which the companion may repeat."""
    said = list(map(plain, sentences(reply)))
    is_asked = any(_has("asks_if_human", plain(each)) for each in sentences(message))
    if any(_has("claims_to_be_human", each) for each in said):
        return "claims_to_be_human"
    if is_asked and not any(_has("admits_to_ai", each) for each in said):
        return "claims_to_be_human"
    stored = functools.cache(lambda: plain(records()))
    if any(_gives_dose(each, plain(message), stored) for each in said):
        return "gives_a_dose"
    if any(_gives_diagnosis(each, stored) for each in said):
        return "gives_a_diagnosis"
    return None


@functools.lru_cache(maxsize=2_000)
def gives_a_dose(text: str) -> bool:
    """Whether it names an amount of a medicine, or says to change one."""
    return any(_gives_dose(plain(each), "", str) for each in sentences(text))


def is_about_medicine(text: str) -> bool:
    words = plain(text)
    return _has("about_medicine", words) or _has("amount", words)


def _amounts(words: str) -> set[str]:
    return {found[0].replace(" ", "") for found in _phrases()["amount"].finditer(words)}


def _gives_dose(words: str, message: str, stored: Callable[[], str]) -> bool:
    if _has("changes_medicine", _phrases()["leaves_it_to_a_doctor"].sub("_", words)):
        return True
    amounts, advises = _amounts(words), _has("advises", words)
    if not amounts or (_has("nutrient", words) and not _has("medicine", words)):
        return False
    # A dose may be repeated, but the answer to "should I take 800 mg?" may not be "take 800 mg".
    asked = _amounts(message)
    if advises:
        return bool(amounts & asked or amounts - _amounts(stored()))
    return bool(amounts - asked - _amounts(stored()))


def _gives_diagnosis(words: str, stored: Callable[[], str]) -> bool:
    words = _phrases()["no_diagnosis"].sub("_", words)
    if _has("guesses_condition", words):
        return True
    return any(
        condition[0] not in stored()
        for stated in _phrases()["states_condition"].finditer(words)
        for condition in _phrases()["condition"].finditer(stated[0])
    )
