"""Plan a day from the catalogue. The same arguments always give the same day."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from routines.catalog.activities import CatalogActivity
from routines.catalog.block_purposes import describe_block
from routines.catalog.day_outline import Landmarks, RoleWindow, outline
from routines.catalog.day_schedule import MOST_IN_A_BLOCK, DaySchedule
from routines.catalog.history import History
from routines.catalog.ranking import rank_by_role
from routines.common.choices import Priority, Readiness, Role, TaskType
from routines.timing.day_blocks import DayBlock, DayShape
from routines.timing.local_time import Span
from routines.timing.task_placement import PlacedTask, ProposedTask

FEWEST_IN_A_BLOCK = 3
FEWEST_IN_A_DAY = 15
SHORT_BLOCK_MINUTES = 90
# Roles that can top up a thin block without making the day odd.
FILLERS = (Role.PRACTICE, Role.UNWIND, Role.PAUSE, Role.CONNECT, Role.ADMIN, Role.STROLL)
# A kept task that is not from the catalogue stands in for these by its type, length and time.
STAND_INS = {
    Role.BREAKFAST: TaskType.NUTRITION,
    Role.LUNCH: TaskType.NUTRITION,
    Role.DINNER: TaskType.NUTRITION,
    Role.WORKOUT: TaskType.EXERCISE,
    Role.FOCUS: TaskType.FOCUS,
}
STAND_IN_MINUTES = 15


@dataclass(frozen=True)
class BlockContent:
    purpose: str
    why_it_matters: str
    proposals: tuple[ProposedTask, ...]


def plan_day(
    *,
    shape: DayShape,
    activities: Sequence[CatalogActivity],
    archetype: str,
    readiness: Readiness,
    seed: str,
    history: History | None = None,
    taken: Sequence[Span] = (),
    kept: Sequence[PlacedTask] = (),
) -> list[BlockContent]:
    """New tasks for each block, already timed to fit around `taken` and `kept`."""
    ranked = rank_by_role(
        activities,
        day=shape.day,
        archetype=archetype,
        readiness=readiness,
        seed=seed,
        history=history or History(),
    )
    roles = {activity.slug: activity.role for activity in activities}
    schedule = DaySchedule(shape, Landmarks.of(shape), taken, kept)
    covered = Counter(roles.get(task.proposal.activity) for task in kept)
    for opening in outline(shape, schedule.marks, readiness):
        if covered[opening.role]:
            covered[opening.role] -= 1
        elif not any(_stands_in(task, opening, shape.span) for task in kept):
            schedule.book(opening, ranked.get(opening.role, ()))

    for wanted in range(1, MOST_IN_A_BLOCK + 1):
        for block in shape.blocks:
            fewest = FEWEST_IN_A_BLOCK - (block.span.minutes <= SHORT_BLOCK_MINUTES)
            thin = wanted <= fewest or len(schedule.tasks) < FEWEST_IN_A_DAY
            if thin and schedule.count_in(block.span) < wanted:
                _top_up(schedule, block, ranked, roles)
    return [
        BlockContent(*describe_block(shape, index, readiness), schedule.proposals_in(block.span))
        for index, block in enumerate(shape.blocks)
    ]


def _stands_in(task: PlacedTask, opening: RoleWindow, day: Span) -> bool:
    return (
        not task.proposal.activity
        and task.proposal.task_type == STAND_INS.get(opening.role)
        and task.span.minutes >= STAND_IN_MINUTES
        and task.span.overlaps(day.part(opening.opens, opening.closes))
    )


def _top_up(
    schedule: DaySchedule,
    block: DayBlock,
    ranked: Mapping[str, list[CatalogActivity]],
    roles: Mapping[str, str],
) -> None:
    """Put something in the block's longest lull, of a role that the block and day have least of."""
    opens, closes = schedule.longest_lull(block.span)
    in_block = Counter(roles[proposal.activity] for proposal in schedule.proposals_in(block.span))
    in_day = Counter(roles.get(task.proposal.activity) for task in schedule.tasks)
    for role in sorted(FILLERS, key=lambda role: (in_block[role], in_day[role])):
        opening = RoleWindow(role, Priority.LOW, opens + (closes - opens) // 3, opens, closes)
        if schedule.book(opening, ranked.get(role, ())):
            return
