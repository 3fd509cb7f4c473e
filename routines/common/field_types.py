"""Field types shared by what people and models send."""

import datetime as dt
import json
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from holistic.text.lenient import lowered
from holistic.text.sanitize import printable
from holistic.timezones import zone_name
from routines.common import choices
from routines.common.limits import MAX_TEXT, MAX_TITLE

MAX_FREE_FORM = 50_000


def _small(value: dict[str, Any]) -> dict[str, Any]:
    if len(json.dumps(value, ensure_ascii=False, allow_nan=False)) > MAX_FREE_FORM:
        raise ValueError(f"This may hold at most {MAX_FREE_FORM:,} characters of JSON")
    return value


def _printable(text: Any) -> Any:
    return printable(text) if isinstance(text, str) else text


def _capitalized(word: Any) -> Any:
    return word.strip().capitalize() if isinstance(word, str) else word


def _not_a_number(value: object) -> object:
    """pydantic would read one, even in a string, as seconds since 1970."""
    try:
        float(str(value))
    except ValueError:
        return value
    raise ValueError("A number is no date. Write it like 2027-01-11")


def _near_enough(moment: dt.datetime) -> dt.datetime:
    if not 1970 <= moment.year < 2200:
        raise ValueError("The year must be from 1970 to 2199")
    return moment


def _text(least: int, most: int) -> StringConstraints:
    return StringConstraints(strip_whitespace=True, min_length=least, max_length=most)


Name = Annotated[str, _text(1, 80), BeforeValidator(_printable)]
Title = Annotated[str, _text(1, MAX_TITLE), BeforeValidator(_printable)]
Text = Annotated[str, _text(0, MAX_TEXT), BeforeValidator(_printable)]
FreeForm = Annotated[dict[str, Any], AfterValidator(_small)]
PlanDate = Annotated[
    dt.date, Field(ge=dt.date(1970, 1, 1), le=dt.date(2200, 1, 1)), BeforeValidator(_not_a_number)
]
Moment = Annotated[dt.datetime, BeforeValidator(_not_a_number), AfterValidator(_near_enough)]
ZoneName = Annotated[str, AfterValidator(zone_name)]

AnyTaskType = Annotated[choices.TaskType, BeforeValidator(lowered)]
AnyPriority = Annotated[choices.Priority, BeforeValidator(lowered)]
AnyZone = Annotated[choices.Zone, BeforeValidator(lowered)]
AnyStatus = Annotated[choices.CheckInStatus, BeforeValidator(lowered)]
AnyReadiness = Annotated[choices.Readiness, BeforeValidator(_capitalized)]
