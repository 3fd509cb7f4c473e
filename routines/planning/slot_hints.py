"""What each place in a day's outline is for, as the model is told it."""

from typing import NamedTuple

from routines.catalog.activities import CatalogActivity
from routines.common.choices import Effort, Role, TaskType
from routines.constraints.member_limits import MemberLimits


class Hint(NamedTuple):
    title: str
    task_type: TaskType
    minutes: int
    text: str


HINTS: dict[str, Hint] = {
    Role.WAKE: Hint("Wake up gently", TaskType.WELLNESS, 10, "a small way to wake up well"),
    Role.MOBILITY: Hint("Loosen up", TaskType.EXERCISE, 10, "gentle stretching"),
    Role.PLAN: Hint("Plan the day", TaskType.FOCUS, 10, "a way to plan the day"),
    Role.FOCUS: Hint("Focused work", TaskType.FOCUS, 45, "concentrated work on one thing"),
    Role.PAUSE: Hint("Take a break", TaskType.RECOVERY, 5, "a short break from work"),
    Role.WORK: Hint("Move a job on", TaskType.WORK, 40, "a piece of ordinary work"),
    Role.STROLL: Hint("Easy walk", TaskType.EXERCISE, 15, "an easy walk"),
    Role.REST: Hint("Rest", TaskType.RECOVERY, 15, "quiet rest"),
    Role.ADMIN: Hint("Small jobs", TaskType.WORK, 20, "small jobs or chores"),
    Role.PRACTICE: Hint(
        "Time for yourself", TaskType.WELLNESS, 15, "something for their mind or their goals"
    ),
    Role.WORKOUT: Hint("Exercise", TaskType.EXERCISE, 30, "the day's main exercise"),
    Role.CONNECT: Hint("Get in touch", TaskType.SOCIAL, 20, "time with other people"),
    Role.UNWIND: Hint("Unwind", TaskType.RECOVERY, 30, "a calm pastime"),
    Role.REFLECT: Hint("Look back on the day", TaskType.WELLNESS, 10, "a look back on the day"),
    Role.SLEEP: Hint("Get ready for bed", TaskType.RECOVERY, 15, "getting ready for sleep"),
}


def with_blank_activities(
    activities: list[CatalogActivity], limits: MemberLimits
) -> list[CatalogActivity]:
    """A role that the catalogue lacks still gets a slot, for the model to fill."""
    roles = {each.role for each in activities}
    blanks = [
        CatalogActivity(
            "", hint.title, "", hint.task_type.value, role, hint.minutes, Effort.NONE.value
        )
        for role, hint in HINTS.items()
        if role not in roles
        and not (hint.task_type == TaskType.EXERCISE and limits.exercise_from_catalogue)
    ]
    return [*activities, *blanks]
