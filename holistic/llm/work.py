"""The kinds of work: which model does each, and at what temperature."""

import re
from typing import Literal

from django.conf import settings

Work = Literal["plans", "chat", "judging"]

SETTINGS: dict[Work, str] = {
    "plans": "HOLISTIC_PLAN_MODEL",
    "chat": "HOLISTIC_CHAT_MODEL",
    "judging": "HOLISTIC_JUDGE_MODEL",
}
# By the first part of a call's purpose.
_WORK: dict[str, Work] = {
    **{work: work for work in SETTINGS},
    "routines": "plans",
    "memory": "chat",
    "formulas": "judging",
    "compile": "judging",
}
# Any other purpose has one right answer. A plan needs variety, and a turn is half a decision.
_TEMPERATURES = {"routines.plan": None, "chat": 0.3}
# OpenAI's reasoning models refuse a temperature, and Google warns that a low one makes these loop.
_KEEPS_ITS_TEMPERATURE = re.compile(r"(?:^|/)(?:o\d|gpt-[5-9]|gemini-[3-9])")


def model_for(work: Work) -> str:
    return str(getattr(settings, SETTINGS[work]) or settings.HOLISTIC_LLM_MODEL)


def models_in_use() -> list[str]:
    return list(dict.fromkeys(filter(None, map(model_for, SETTINGS))))


def work_of(purpose: str) -> Work | None:
    """A purpose of no known kind goes to the default model."""
    return _WORK.get(purpose.partition(".")[0])


def temperature_for(purpose: str, model: str) -> float | None:
    return None if _KEEPS_ITS_TEMPERATURE.search(model) else _TEMPERATURES.get(purpose, 0)
