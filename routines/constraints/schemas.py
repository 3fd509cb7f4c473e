"""Limits as a program or a form sends them."""

import re
from datetime import time
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field

from holistic.api.schemas import Schema, trimmed
from routines.common.choices import Effort
from routines.constraints.limits import ClosedHours, Limits

MOST_NAMES, MOST_HOURS, LONGEST_NAME = 200, 24, 80


def _as_name(name: str) -> str:
    if not any(map(str.isalpha, name)):
        raise ValueError("A name needs a letter")
    return " ".join(name.replace("_", " ").lower().split())


def _as_clock(value: object) -> time:
    match = re.fullmatch(r"([01]?\d|2[0-3]|24(?=:00)):([0-5]\d)(?::00)?", str(value))
    if not match:
        raise ValueError("Write a time like 08:00")
    return time(int(match[1]) % 24, int(match[2]))


Name = Annotated[str, trimmed(LONGEST_NAME), AfterValidator(_as_name)]
Clock = Annotated[time, BeforeValidator(_as_clock)]


class HoursRequest(Schema):
    """Local hours in which nothing of this kind is suggested. They may pass midnight."""

    model_config = ConfigDict(extra="forbid")

    applies_to: Name = Field(
        description="food, exercise, everything, a type of task, or a food or movement."
    )
    start: Clock = Field(alias="from")
    end: Clock = Field(alias="to")


class LimitsRequest(Schema):
    # A misspelt field must not be taken for "no limits".
    model_config = ConfigDict(extra="forbid")

    avoid_foods: list[Name] = Field([], max_length=MOST_NAMES)
    max_effort: Effort | None = None
    avoid_strains: list[Name] = Field([], max_length=MOST_NAMES)
    hours: list[HoursRequest] = Field([], max_length=MOST_HOURS)

    @property
    def limits(self) -> Limits:
        return Limits(
            frozenset(self.avoid_foods),
            self.max_effort,
            frozenset(self.avoid_strains),
            frozenset(ClosedHours(each.applies_to, each.start, each.end) for each in self.hours),
        )
