"""What a new task may not be: against a constraint, or hard exercise on a Recovery day."""

from dataclasses import dataclass
from functools import lru_cache

from routines.catalog.entries import Entry
from routines.choices import Readiness, TaskType
from routines.constraints.check import Checker, Constraint
from routines.constraints.queries import active_groups
from routines.constraints.words import stems
from routines.timing.placement import Draft

# Recovery reads as this constraint, so staff edit its words like any other group's.
RECOVERY = Constraint("readiness", "no hard exercise")


@dataclass(frozen=True)
class Limits:
    constraints: Checker
    effort: Checker | None

    def fault_in(self, draft: Draft, tags: tuple[str, ...] = ()) -> str:
        """What is wrong with the task, to follow its title. Empty if nothing is."""
        text = f"{draft.title}\n{draft.description}"
        faults = list(map(str, self.constraints.breaches(text, tags)))
        if self.effort and draft.task_type == TaskType.EXERCISE:
            hard = self.effort.breaches(text)
            faults += [f"is too hard for a Recovery day ({each.term})" for each in hard]
        return " and ".join(faults[:3])

    def allowed(self, activities: list[Entry]) -> list[Entry]:
        """The catalogue knows each activity's effort, so only the constraints filter it."""
        checker = self.constraints
        if not checker.constraints:
            return activities
        return [
            entry
            for entry in activities
            if checker.telltales.isdisjoint(_stems_of(entry))
            or checker.allows(f"{entry.title}\n{entry.description}", entry.tags)
        ]


@lru_cache(maxsize=2_000)
def _stems_of(entry: Entry) -> frozenset[str]:
    return frozenset(stems("\n".join([entry.title, entry.description, *entry.tags])))


def effort_checker(mode: Readiness) -> Checker | None:
    if mode != Readiness.RECOVERY:
        return None
    checker = Checker([RECOVERY], active_groups())
    return checker if checker.groups_of(RECOVERY) else None
