"""What a caller may say about a commitment."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from holistic.api.schemas import NOT_BOOLEAN, Omittable
from holistic.text.lenient import lowered
from routines.common.choices import Anchor
from routines.common.field_types import AnyTaskType, PlanDate, Text, Title
from routines.timing.parse_times import ClockTime
from routines.timing.repeats import rule_parts

MAX_MINUTES = 12 * 60
MAX_RULE = 200


def _plain_rule(rrule: str) -> str:
    return rrule.strip() and ";".join(f"{name}={part}" for name, part in rule_parts(rrule).items())


Minutes = Annotated[int, Field(ge=1, le=MAX_MINUTES), NOT_BOOLEAN]
TimesPerWeek = Annotated[int, Field(ge=1, le=7), NOT_BOOLEAN]
Rule = Annotated[str, Field(max_length=MAX_RULE), AfterValidator(_plain_rule)]


class CommitmentFields(BaseModel):
    """Times are local. Give `at`, a window or `anchor`, or none of them for any time of day."""

    model_config = ConfigDict(extra="forbid")

    description: Text | None = None
    task_type: AnyTaskType | None = Field(None, description="Default: wellness.")
    minutes: Minutes | None = Field(None, description="Default: 15, or 5 for a medication.")
    at: ClockTime | None = None
    earliest: ClockTime | None = Field(None, description="It starts no sooner than this.")
    latest: ClockTime | None = Field(None, description="It is over by this time.")
    anchor: Annotated[Anchor, BeforeValidator(lowered)] | None = None
    rrule: Rule | None = Field(
        None, description="Its days, such as FREQ=WEEKLY;BYDAY=MO,WE,FR. Default: every day."
    )
    times_per_week: TimesPerWeek | None = Field(None, description="On days that Holistic chooses.")
    is_medication: Omittable[bool] = None
    start: PlanDate | None = None
    end: PlanDate | None = Field(None, description="The last day on which it is due.")


class NewCommitment(CommitmentFields):
    title: Title


class CommitmentChange(CommitmentFields):
    """A field left out stays, and null clears it. A new kind of time or repeat replaces the old."""

    title: Omittable[Title] = None
