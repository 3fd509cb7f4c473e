"""Limits as a program or a form sends them."""

from typing import Annotated

from pydantic import AfterValidator, ConfigDict, Field

from holistic.api.schemas import Schema, trimmed
from routines.common.choices import Effort
from routines.constraints.limits import ClosedHours, Limits
from routines.timing.parse_times import ClockTime

MOST_NAMES, MOST_HOURS, LONGEST_NAME = 200, 24, 80


def _as_name(name: str) -> str:
    if not any(map(str.isalpha, name)):
        raise ValueError("A name needs a letter")
    return " ".join(name.replace("_", " ").lower().split())


Name = Annotated[str, trimmed(LONGEST_NAME), AfterValidator(_as_name)]


class HoursRequest(Schema):
    """Local hours in which nothing of this kind is suggested. They may pass midnight."""

    model_config = ConfigDict(extra="forbid")

    applies_to: Name = Field(
        description="food, exercise, everything, a type of task, or a food or movement."
    )
    start: ClockTime = Field(alias="from")
    end: ClockTime = Field(alias="to")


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
