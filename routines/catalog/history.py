"""What a member was recently given, and what they did with it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Self

from routines.timing.task_placement import ProposedTask

SKIPS_TO_GIVE_WAY = 3


@dataclass(frozen=True)
class History:
    """By activity slug: the day it was last planned, and its counts of check-ins."""

    planned: Mapping[str, date] = field(default_factory=dict)
    skipped: Mapping[str, int] = field(default_factory=dict)
    completed: Mapping[str, int] = field(default_factory=dict)

    def after(self, day: date, proposals: Iterable[ProposedTask]) -> Self:
        """The history once `proposals` are planned for `day`."""
        added = {proposal.activity: day for proposal in proposals if proposal.activity}
        return replace(self, planned={**self.planned, **added})

    def gives_way(self, slug: str) -> bool:
        skips = self.skipped.get(slug, 0)
        return skips >= SKIPS_TO_GIVE_WAY and skips > self.completed.get(slug, 0)

    def days_since(self, slug: str, day: date) -> int | None:
        return abs((day - self.planned[slug]).days) if slug in self.planned else None
