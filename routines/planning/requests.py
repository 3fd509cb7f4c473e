"""What a caller may ask the planner for."""

import datetime as dt
from typing import Literal, Self
from uuid import UUID

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from holistic.text.lenient import Foreign, Lenient
from routines.common.field_types import AnyReadiness, FreeForm, PlanDate, ZoneName
from routines.timing.energy_timeline import Timeline
from routines.timing.layouts import check_waking_hours
from routines.timing.parse_times import ClockTime

MAX_DAYS = 31
GENERATE = "routines.generate"

Scope = Literal["day", "rest", "block"]


class CircadianAnalysis(Foreign, Lenient):
    energy_timeline: Timeline = []


class PlanOrder(Lenient):
    archetype: str | None = Field(None, description="Default: the member's profile.")
    preferences: FreeForm = {}
    force_new: bool = Field(False, description="Plan again, though the day has a plan.")
    date: PlanDate | None = Field(None, description="Default: the member's current day.")
    days: int = Field(1, ge=1, le=MAX_DAYS)
    timezone: ZoneName | None = None
    wake_time: ClockTime | None = Field(None, description="For these days only.")
    bed_time: ClockTime | None = Field(None, description="For these days only.")
    readiness_mode: AnyReadiness | None = None
    circadian_analysis: CircadianAnalysis = CircadianAnalysis()
    behavior_analysis: FreeForm = {}

    @field_validator("bed_time")
    @classmethod
    def _leaves_a_day(cls, bed: dt.time | None, info: ValidationInfo) -> dt.time | None:
        check_waking_hours(info.data.get("wake_time"), bed)
        return bed


class Replan(BaseModel):
    """`day` works out block times afresh. `rest` and `block` keep them."""

    model_config = ConfigDict(extra="forbid")

    scope: Scope = "day"
    time_block_id: UUID | None = None

    @model_validator(mode="after")
    def _block_goes_with_its_scope(self) -> Self:
        if self.time_block_id and "scope" not in self.model_fields_set:
            self.scope = "block"
        if (self.scope == "block") != (self.time_block_id is not None):
            raise ValueError("Give a time_block_id when, and only when, the scope is block")
        return self


class PlanJob(BaseModel):
    """An order once its defaults are settled."""

    first_day: dt.date
    order: PlanOrder
    replan: Replan = Replan()
