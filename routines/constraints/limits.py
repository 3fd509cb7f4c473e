"""What a constraint rules out. Only limits are enforced, never a constraint's words."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import time, timedelta
from enum import StrEnum
from typing import Any
from zoneinfo import ZoneInfo

from routines.common.choices import Effort
from routines.timing.local_time import DAY_MINUTES, Span, minute_of_day, span_of

# Among the foods to avoid, it means that meals name no food.
EVERY_FOOD = "every food"
# What closed hours can apply to, beside a type of task, a food or a movement.
FOOD, EXERCISE, EVERYTHING = "food", "exercise", "everything"


class Strain(StrEnum):
    KNEE = "knee"
    HIP = "hip"
    BACK = "back"
    NECK = "neck"
    SHOULDER = "shoulder"
    WRIST = "wrist"
    ANKLE = "ankle"
    IMPACT = "impact"
    STANDING = "standing"
    LIFTING = "lifting"
    CORE = "core"
    FLOOR = "floor"
    LYING_FLAT = "lying flat"
    BALANCE = "balance"
    INVERSION = "inversion"
    BREATH_HOLDING = "breath holding"
    HEAT = "heat"
    COLD = "cold"
    SWIMMING = "swimming"
    CONTACT = "contact"


STRAINS = frozenset(strain.value for strain in Strain)
_EFFORTS = [Effort.NONE, Effort.LIGHT, Effort.MODERATE, Effort.HARD]


def is_harder(effort: str, than: Effort | None) -> bool:
    return than is not None and _EFFORTS.index(Effort(effort)) > _EFFORTS.index(than)


@dataclass(frozen=True, order=True)
class ClosedHours:
    """By the local clock. They may pass midnight, and equal times close the whole day."""

    applies_to: str
    start: time
    end: time

    def __str__(self) -> str:
        what = "nothing" if self.applies_to == EVERYTHING else f"no {self.applies_to}"
        return f"{what} from {self.start:%H:%M} to {self.end:%H:%M}"

    @property
    def minutes(self) -> set[int]:
        first = minute_of_day(self.start)
        length = (minute_of_day(self.end) - first) % DAY_MINUTES or DAY_MINUTES
        return {minute % DAY_MINUTES for minute in range(first, first + length)}

    def spans(self, within: Span, tz: ZoneInfo) -> Iterator[Span]:
        day = within.start.astimezone(tz).date() - timedelta(1)
        while (span := span_of(day, self.start, self.end, tz)).start < within.end:
            if span.overlaps(within):
                yield span
            day += timedelta(1)


@dataclass(frozen=True)
class Limits:
    avoid_foods: frozenset[str] = frozenset()
    max_effort: Effort | None = None
    avoid_strains: frozenset[str] = frozenset()
    hours: frozenset[ClosedHours] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.avoid_foods or self.limits_body or self.hours)

    def __or__(self, other: "Limits") -> "Limits":
        """Both at once, so never looser than either."""
        efforts = [each for each in (self.max_effort, other.max_effort) if each]
        return Limits(
            self.avoid_foods | other.avoid_foods,
            min(efforts, key=_EFFORTS.index, default=None),
            self.avoid_strains | other.avoid_strains,
            self.hours | other.hours,
        )

    def __str__(self) -> str:
        parts = []
        if EVERY_FOOD in self.avoid_foods:
            parts.append("meals name no food")
        if foods := sorted(self.avoid_foods - {EVERY_FOOD}):
            parts.append(f"avoid {', '.join(foods)}")
        if self.max_effort == Effort.NONE:
            parts.append("no exercise")
        elif is_harder(Effort.HARD, self.max_effort):
            parts.append(f"{self.max_effort} exercise at most")
        if self.avoid_strains >= STRAINS:
            parts.append("no strain of any kind")
        elif self.avoid_strains:
            parts.append(f"strains to avoid: {', '.join(sorted(self.avoid_strains))}")
        return "; ".join([*parts, *map(str, sorted(self.hours))]) or "no limits"

    @property
    def limits_body(self) -> bool:
        return bool(self.avoid_strains) or is_harder(Effort.HARD, self.max_effort)

    def as_data(self) -> dict[str, Any]:
        """As it is stored, and as the API shows it."""
        return {
            "avoid_foods": sorted(self.avoid_foods),
            "max_effort": self.max_effort and self.max_effort.value,
            "avoid_strains": sorted(self.avoid_strains),
            "hours": [
                {"applies_to": h.applies_to, "from": f"{h.start:%H:%M}", "to": f"{h.end:%H:%M}"}
                for h in sorted(self.hours)
            ],
        }

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> "Limits":
        clock = time.fromisoformat
        return cls(
            frozenset(data.get("avoid_foods", ())),
            Effort(data["max_effort"]) if data.get("max_effort") else None,
            frozenset(data.get("avoid_strains", ())),
            frozenset(
                ClosedHours(each["applies_to"], clock(each["from"]), clock(each["to"]))
                for each in data.get("hours", ())
            ),
        )


def combined(limits: Iterable[Limits]) -> Limits:
    total = Limits()
    for each in limits:
        total |= each
    return total
