"""What a person may ask to change. A field left out stays as it is."""

from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator, model_validator

from routines.common.field_types import (
    AnyPriority,
    AnyStatus,
    AnyTaskType,
    AnyZone,
    Name,
    Text,
    Title,
)
from routines.common.limits import MIN_TASK_MINUTES
from routines.timing.parse_times import ClockTime

# A client may send back a whole task or block as it read it.
READ_ONLY = frozenset(
    {"id", "analysis_id", "activity", "check_in", "block_order", "tasks", "user_id", "date"}
    | {"connection_to_insights", "health_data_integration", "flags", "kept_check_in"}
    | {"origin", "commitment_id", "effort", "ingredients"}
)


def _plausible(at: datetime) -> datetime:
    if not 1900 < at.year < 3000:
        raise ValueError("That year is out of range")
    return at.replace(microsecond=0)


Moment = Annotated[datetime, AfterValidator(_plausible)]


class Retiming(BaseModel):
    """Local times such as `06:30 PM`, or full times. One with no offset is in the plan's zone."""

    model_config = ConfigDict(extra="forbid")

    start_time: ClockTime | None = None
    end_time: ClockTime | None = None
    starts_at: Moment | None = None
    ends_at: Moment | None = None

    @model_validator(mode="before")
    @classmethod
    def _without_read_only(cls, data: Any) -> Any:
        if isinstance(data, dict):
            ignored = READ_ONLY - cls.model_fields.keys()
            return {key: value for key, value in data.items() if key not in ignored}
        return data


class TaskChange(Retiming):
    """A new start alone moves the task and keeps its length."""

    title: Title | None = None
    description: Text | None = None
    task_type: AnyTaskType | None = None
    priority: AnyPriority | None = None
    minutes: int | None = Field(None, ge=MIN_TASK_MINUTES, le=24 * 60)
    time_block_id: UUID | None = None
    is_completed: bool | None = None
    is_pinned: bool | None = None
    is_medication: bool | None = Field(None, description="A new task's default goes by its title.")

    @field_validator("title", "description", "task_type", "priority", "is_completed")
    @classmethod
    def _not_null(cls, value: Any) -> Any:
        if value is None:
            raise ValueError("This can't be null. Leave it out to keep it as it is")
        return value


class NewTask(TaskChange):
    """Give a start, or a block: the task then takes the first free time in it."""

    title: Title


class BlockChange(Retiming):
    """Moving an edge moves the neighbouring block's edge with it."""

    block_name: Name | None = None
    zone_type: AnyZone | None = None
    purpose: Text | None = None
    why_it_matters: Text | None = None


class CheckInChange(BaseModel):
    """A field left out stays as it is, and null clears it."""

    model_config = ConfigDict(extra="forbid")

    status: AnyStatus | None = None
    rating: int | None = Field(None, ge=1, le=5)
    notes: Text | None = None
    done_at: Moment | None = Field(
        None, description="When it was done. Default: now, unless the plan's day is over."
    )
