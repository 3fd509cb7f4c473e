"""What a member was given on the days around one, and what they did with it."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from typing import NamedTuple
from uuid import UUID

from routines.common.choices import DONE, CheckInStatus

SKIPS_TO_GIVE_WAY = 3
REMOVED = "removed"


class TaskRecord(NamedTuple):
    """What is remembered of a task. `status` is its check-in's, `REMOVED`, or empty."""

    id: UUID
    title: str = ""
    activity: str = ""
    commitment_id: UUID | None = None
    starts_at: datetime | None = None
    status: str = ""
    rating: int | None = None
    notes: str = ""
    is_pinned: bool = False
    task_type: str = ""
    effort: str | None = None


@dataclass(frozen=True)
class History:
    """`days` has every day with a plan. Activities are known by slug, a model's tasks by title."""

    days: Mapping[date, Sequence[TaskRecord]] = field(default_factory=dict)

    def with_day(self, day: date, records: Iterable[TaskRecord]) -> "History":
        return History({**self.days, day: list(records)})

    @cached_property
    def checked(self) -> list[TaskRecord]:
        records = (each for day in sorted(self.days) for each in self.days[day])
        return [each for each in records if each.status not in ("", REMOVED)]

    @cached_property
    def skipped(self) -> Counter[str]:
        return self._count(lambda each: each.status == CheckInStatus.SKIPPED)

    @cached_property
    def done(self) -> Counter[str]:
        return self._count(lambda each: each.status in DONE)

    @cached_property
    def rated_poorly(self) -> Counter[str]:
        return self._count(lambda each: (each.rating or 5) <= 2)

    def _count(self, counts: Callable[[TaskRecord], bool]) -> Counter[str]:
        chosen = filter(counts, self.checked)
        return Counter(n for each in chosen for n in {each.activity, each.title.casefold()} if n)

    def gives_way(self, name: str) -> bool:
        return self.skipped[name] >= SKIPS_TO_GIVE_WAY and self.skipped[name] > self.done[name]

    @cached_property
    def always_skipped(self) -> list[str]:
        titles = {
            each.title.casefold(): each.title for each in self.checked if not each.commitment_id
        }
        return [title for name, title in titles.items() if self.gives_way(name)]

    def days_away(self, day: date) -> dict[str, int]:
        """For each activity, how near to `day` it is planned on another day."""
        others = sorted(self.days.keys() - {day}, key=lambda other: -abs(other - day))
        return {
            each.activity: abs(other - day).days for other in others for each in self.days[other]
        }
