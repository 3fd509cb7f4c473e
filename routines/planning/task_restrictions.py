"""What a new task may not be: against a constraint, or hard exercise on a Recovery day."""

from dataclasses import dataclass
from functools import lru_cache

from routines.catalog.activities import CatalogActivity
from routines.common.choices import Readiness, TaskType
from routines.constraints.check import Checker, Constraint
from routines.constraints.queries import active_groups
from routines.constraints.words import stems
from routines.timing.task_placement import ProposedTask

# Recovery reads as this constraint, so staff edit its words like any other group's.
RECOVERY = Constraint("readiness", "no hard exercise")


@dataclass(frozen=True)
class Limits:
    constraints: Checker
    effort: Checker | None

    def fault_in(self, proposal: ProposedTask, tags: tuple[str, ...] = ()) -> str:
        """What is wrong with the task, to follow its title. Empty if nothing is."""
        text = f"{proposal.title}\n{proposal.description}"
        faults = list(map(str, self.constraints.breaches(text, tags)))
        if self.effort and proposal.task_type == TaskType.EXERCISE:
            hard = self.effort.breaches(text)
            faults += [f"is too hard for a Recovery day ({each.term})" for each in hard]
        return " and ".join(faults[:3])

    def allowed(self, activities: list[CatalogActivity]) -> list[CatalogActivity]:
        """The catalogue knows each activity's effort, so only the constraints filter it."""
        checker = self.constraints
        if not checker.constraints:
            return activities
        return [
            activity
            for activity in activities
            if checker.telltales.isdisjoint(_stems_of(activity))
            or checker.allows(f"{activity.title}\n{activity.description}", activity.tags)
        ]


@lru_cache(maxsize=2_000)
def _stems_of(activity: CatalogActivity) -> frozenset[str]:
    return frozenset(stems("\n".join([activity.title, activity.description, *activity.tags])))


def effort_checker(mode: Readiness) -> Checker | None:
    if mode != Readiness.RECOVERY:
        return None
    checker = Checker([RECOVERY], active_groups())
    return checker if checker.groups_of(RECOVERY) else None
