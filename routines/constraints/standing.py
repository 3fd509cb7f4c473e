"""A constraint's limits as they stand, from its words, from people and from a model."""

from dataclasses import dataclass

from routines.common.choices import Effort
from routines.constraints.limits import EVERY_FOOD, EVERYTHING, Limits, combined, is_harder
from routines.constraints.member_limits import Constraint
from routines.constraints.names import enforced
from routines.constraints.reading import ConstraintReading
from routines.constraints.table import Table


@dataclass(frozen=True)
class Standing:
    """A set of limits is None until someone has given one. Empty limits are an answer."""

    id: int
    key: str
    value: str
    reading: ConstraintReading
    set_by_staff: bool = False
    staff_limits: Limits | None = None
    member_limits: Limits | None = None
    proposed_limits: Limits | None = None
    is_outdated: bool = False

    @property
    def floor(self) -> Limits | None:
        """What the member may not loosen, or None if it is theirs to settle.

        Unknown words that may be about the body may be a medical condition.
        """
        reading = self.reading
        if self.staff_limits is not None and not self.is_outdated:
            return self.staff_limits
        if self.set_by_staff or reading.is_medical or reading.caution.limits_body:
            return reading.found | reading.caution | (self.staff_limits or Limits())
        return None

    @property
    def is_settled(self) -> bool:
        """Whether a person's limits stand in place of the table's."""
        by_member = self.member_limits is not None and self.floor is None
        return not self.is_outdated and (self.staff_limits is not None or by_member)

    @property
    def doubt(self) -> str:
        return "" if self.is_settled else self.reading.doubt

    @property
    def suggested_limits(self) -> Limits:
        """All but the caution: where a person's review starts from."""
        given = combined(
            each for each in (self.staff_limits, self.member_limits) if each is not None
        )
        if self.is_settled:
            return given
        return given | self.reading.found | ((self.doubt and self.proposed_limits) or Limits())

    @property
    def limits(self) -> Limits:
        return self.suggested_limits | (self.reading.caution if self.doubt else Limits())

    @property
    def constraint(self) -> Constraint:
        return Constraint(self.key, self.value, str(self.id), self.limits, self.doubt)


def is_as_tight(limits: Limits, floor: Limits, table: Table) -> bool:
    limits, floor = enforced(limits, table), enforced(floor, table)
    has_foods = EVERY_FOOD in limits.avoid_foods or all(
        not limits.avoid_foods.isdisjoint(table.counts_as(name)) for name in floor.avoid_foods
    )
    has_hours = all(
        needed.minutes
        <= set().union(
            *(h.minutes for h in limits.hours if h.applies_to in (needed.applies_to, EVERYTHING))
        )
        for needed in floor.hours
    )
    has_effort = not is_harder(limits.max_effort or Effort.HARD, floor.max_effort)
    return has_foods and has_hours and has_effort and floor.avoid_strains <= limits.avoid_strains
