"""Recording measurements, and reading them as series that each have one unit."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from holistic.accounts.members import member_transaction
from holistic.accounts.models import Member
from holistic.api.schemas import Schema, trimmed
from holistic.errors import Invalid, NotFound
from routines.common.field_types import Moment, Name
from routines.models import Measurement
from routines.profiles.current_day import current_day
from routines.progress.units import convert, unit_named

LARGEST = 10**9


def _not_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("Give a number")
    return value


def _noon_of_a_date(value: object) -> object:
    """At midnight, someone who goes to bed late is still in the day before."""
    is_date = isinstance(value, str) and len(value) == len("2027-01-11") and value.count("-") == 2
    return f"{value}T12:00" if is_date else value


class NewMeasurement(Schema):
    kind: Annotated[Name, AfterValidator(str.lower), Field(max_length=80)] = Field(
        description="Such as weight, steps or mood. It is kept in lower case."
    )
    value: Annotated[
        float, Field(ge=-LARGEST, le=LARGEST, allow_inf_nan=False), BeforeValidator(_not_boolean)
    ]
    unit: Annotated[str, trimmed(20, allow_blank=True)] | None = Field(
        None, description="Such as kg or lb. A count or a score needs none."
    )
    at: Annotated[Moment, BeforeValidator(_noon_of_a_date)] | None = Field(
        None, description="Default: now. With no offset it is local, and a date alone is its noon."
    )


def add_measurement(*, member: Member, new: NewMeasurement, now: datetime) -> Measurement:
    with member_transaction(member):
        return _saved(Measurement(member=member), dict(new), now)


def change_measurement(*, measurement: Measurement, now: datetime, **changes: Any) -> Measurement:
    with member_transaction(measurement.member):
        if stored := measurement.member.measurements.filter(pk=measurement.pk).first():
            return _saved(stored, changes, now)
    raise NotFound("This measurement no longer exists.")


def delete_measurement(*, measurement: Measurement) -> None:
    with member_transaction(measurement.member):
        Measurement.objects.filter(pk=measurement.pk).delete()


def _saved(row: Measurement, values: dict[str, Any], now: datetime) -> Measurement:
    for name, value in values.items():
        setattr(row, name, {"unit": "", "at": now}[name] if value is None else value)
    if row.value < 0 and unit_named(row.unit).quantity in ("mass", "length", "time", "volume"):
        raise Invalid({"value": f"A measurement in {row.unit} can't be negative."})
    if "at" in values:
        if row.at.tzinfo is None:
            row.at = row.at.replace(tzinfo=row.member.zone_at(row.at.replace(tzinfo=UTC)))
        row.day = current_day(row.member, row.at)
    row.save()
    return row


@dataclass(frozen=True)
class MeasuredValue:
    at: datetime
    date: date
    value: float


@dataclass(frozen=True)
class Series:
    kind: str
    unit: str
    values: list[MeasuredValue]

    @property
    def latest(self) -> float:
        return self.values[-1].value

    @property
    def change(self) -> float | None:
        return round(self.latest - self.values[0].value, 2) if len(self.values) > 1 else None

    def latest_of(self, others: Iterable["Series"]) -> float | None:
        """The latest value of the same thing among other series, in this one's unit."""
        same = (self.kind, unit_named(self.unit).quantity)
        found = (each for each in others if (each.kind, unit_named(each.unit).quantity) == same)
        return next((convert(each.latest, each.unit, self.unit) for each in found), None)


def series_of(measurements: Iterable[Measurement]) -> list[Series]:
    """Each is in the unit of its latest reading. Units that can't be converted are kept apart."""
    groups = defaultdict(list)
    for each in sorted(measurements, key=lambda each: (each.at, each.pk)):
        groups[each.kind, unit_named(each.unit).quantity].append(each)
    found = []
    for (kind, _), rows in sorted(groups.items()):
        unit = rows[-1].unit
        values = [MeasuredValue(r.at, r.day, convert(r.value, r.unit, unit)) for r in rows]
        found.append(Series(kind, unit, values))
    return found
