"""A programme's steps. Each is a commitment with weeks in place of dates, and a lasting id."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date, time
from typing import Annotated, Any
from uuid import uuid4

from pydantic import Field

from holistic.api.schemas import NOT_BOOLEAN
from holistic.errors import Invalid
from routines.commitments.checks import REPEATS, TIMINGS
from routines.commitments.editing import draft_commitment
from routines.commitments.requests import NewCommitment
from routines.models import Commitment
from routines.timing.repeats import rule_parts

MAX_WEEKS = 104
MAX_STEPS = 50
# A member who changes one field of a group has made the whole group their own.
CONTENT = [
    *((name,) for name in ("title", "description", "task_type", "minutes", "is_medication")),
    sum(TIMINGS, ()),
    sum(REPEATS, ()),
]
CONTENT_FIELDS = sum(CONTENT, ())

Values = dict[str, Any]
"""A commitment's fields, as JSON holds them."""
Week = Annotated[int, Field(ge=1, le=MAX_WEEKS), NOT_BOOLEAN]


class ProgrammeCommitment(NewCommitment):
    """A commitment with weeks in place of `start` and `end`. Staff confirm a medication."""

    id: Annotated[str, Field(max_length=32)] | None = Field(
        None, description="Which of the present ones this is. Without it, its title says."
    )
    first_week: Week | None = Field(None, description="Default: 1.")
    last_week: Week | None = Field(None, description="Default: the programme's last.")


def values_of(commitment: Commitment) -> Values:
    found = {name: getattr(commitment, name) for name in (*CONTENT_FIELDS, "start", "end")}
    return {k: v.isoformat() if isinstance(v, date | time) else v for k, v in found.items()}


def commitment_from(values: Mapping[str, Any]) -> Commitment:
    """It is not saved."""
    fields = [each for each in Commitment._meta.fields if each.name in values and each.name != "id"]
    return Commitment(**{each.name: each.to_python(values[each.name]) for each in fields})


def as_request(step: Values) -> ProgrammeCommitment:
    return ProgrammeCommitment(**{name: value for name, value in step.items() if value != ""})


def checked_steps(
    given: Sequence[ProgrammeCommitment], *, weeks: int, before: Sequence[Values], today: date
) -> list[Values]:
    """The steps to store. Those that were there `before` keep their ids."""
    if len(given) > MAX_STEPS:
        raise Invalid({"commitments": f"A programme can have {MAX_STEPS} commitments."})
    steps = []
    for number, each in enumerate(given):
        try:
            steps.append(_checked(each, weeks, today))
        except Invalid as problem:
            faults = problem.errors.items()
            raise Invalid({f"commitments.{number}.{name}": text for name, text in faults}) from None
    _give_ids(steps, before)
    return steps


def _checked(given: ProgrammeCommitment, weeks: int, today: date) -> Values:
    first, last = given.first_week or 1, given.last_week
    ends_itself = given.rrule and rule_parts(given.rrule).keys() & {"COUNT", "UNTIL"}
    for name, is_dated in (("start", given.start), ("end", given.end), ("rrule", ends_itself)):
        if is_dated:
            raise Invalid({name: "In a programme, its first and last week say how long it lasts."})
    for name, week in (("first_week", first), ("last_week", last)):
        if week and week > weeks:
            message = f"“{given.title}” reaches week {week}, but the programme has {weeks}."
            raise Invalid({name: message})
    if last and last < first:
        raise Invalid({"last_week": f"Its last week can't be before its first, week {first}."})
    fields = {name: getattr(given, name) for name in NewCommitment.model_fields}
    fields["start"] = today  # A medication whose days are counted from its start needs one.
    values = values_of(draft_commitment(NewCommitment.model_construct(**fields), today))
    content = {name: values[name] for name in CONTENT_FIELDS}
    return {"id": given.id, **content, "first_week": first, "last_week": last}


# From the surest sign that two steps are one to the weakest. The last finds one that was renamed.
_LIKENESSES: list[Callable[[Values], object]] = [
    lambda step: step["id"],
    lambda step: {**step, "id": None},
    lambda step: (step["title"].casefold(), step["first_week"]),
    lambda step: step["title"].casefold(),
    lambda step: {**step, "id": None, "title": None},
]


def _give_ids(steps: list[Values], before: Sequence[Values]) -> None:
    """Members' adjustments hang on the ids, so an edit that names none must still find them."""
    free, unknown = list(before), list(steps)
    for likeness in _LIKENESSES:
        for step in list(unknown):
            if old := next((each for each in free if likeness(each) == likeness(step)), None):
                free.remove(old)
                unknown = [each for each in unknown if each is not step]
                step["id"] = old["id"]
    for step in unknown:
        step["id"] = uuid4().hex
