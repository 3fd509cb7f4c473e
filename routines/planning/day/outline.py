"""The outline of a good day: which suggestions it has room for, when, and which matter most."""

from collections.abc import Sequence
from typing import NamedTuple

from routines.common.choices import Goal, Meal, Priority, Readiness, Role, Zone
from routines.planning.day.choosing import A_DAYS_WORK, A_LONG_DAY, Chooser
from routines.planning.day.timetable import HOUR
from routines.timing.gaps import Gap

# They are the same every day, at the same hour.
HABITS = (Role.MOBILITY, Role.REFLECT, Role.SLEEP)
DESK_ROLES = (Role.FOCUS, Role.WORK, Role.ADMIN, Role.PAUSE)
SERVES: dict[str, tuple[Role, ...]] = {
    Goal.SLEEP: (Role.SLEEP, Role.UNWIND),
    Goal.STRENGTH: (Role.WORKOUT,),
    Goal.FITNESS: (Role.WORKOUT,),
    Goal.RUNNING: (Role.WORKOUT,),
    Goal.FLEXIBILITY: (Role.MOBILITY,),
    Goal.WEIGHT: (Role.WORKOUT, Role.STROLL),
    Goal.ENERGY: (Role.WAKE, Role.STROLL),
    Goal.STRESS: (Role.REST, Role.REFLECT),
    Goal.MOOD: (Role.REFLECT, Role.CONNECT),
    Goal.FOCUS: (Role.FOCUS, Role.PLAN),
    Goal.LEARNING: (Role.FOCUS, Role.PRACTICE),
    Goal.COMPANY: (Role.CONNECT,),
}


class Opening(NamedTuple):
    """Room for one activity, to start near `target` and lie inside `window`."""

    role: Role
    priority: Priority
    target: int
    window: Gap


def outline(chooser: Chooser, zones: Sequence[str]) -> list[Opening]:
    """In order of importance: when the day has enough tasks, the later ones lose."""
    day, is_off = chooser.day, chooser.is_day_off
    wake, bed = day.wake, day.bed
    lunch, dinner = chooser.meal_times[Meal.LUNCH], chooser.meal_times[Meal.DINNER]
    peaks = [gap for gap, zone in zip(day.blocks, zones, strict=False) if zone == Zone.PEAK]
    peak = max(peaks, key=lambda gap: gap[1] - gap[0], default=(wake + 2 * HOUR, lunch))
    best = max(peak[0], wake + 90)
    is_recovering = chooser.situation.readiness.mode == Readiness.RECOVERY
    high, medium, low = Priority.HIGH, Priority.MEDIUM, Priority.LOW
    main = medium if is_recovering else high
    openings = [
        Opening(Role.SLEEP, high, bed, (bed - HOUR, bed)),
        Opening(
            Role.WORKOUT, main, best + 30 if is_off else dinner - 90, (wake + 20, bed - 2 * HOUR)
        ),
        Opening(Role.MOBILITY, medium, wake + 15, (wake, wake + 2 * HOUR)),
        Opening(Role.FOCUS, main, best, (peak[0], max(peak[1], dinner))),
        Opening(
            Role.CONNECT, medium, lunch + 3 * HOUR if is_off else dinner + HOUR, (lunch, bed - HOUR)
        ),
        Opening(Role.REFLECT, low, bed - 45, (bed - 2 * HOUR, bed - 10)),
        Opening(Role.UNWIND, low, bed - 105, (dinner + 30, bed - 20)),
        Opening(Role.STROLL, medium, lunch + 45, (lunch + 15, min(dinner + 2 * HOUR, bed - HOUR))),
        Opening(Role.WAKE, medium, wake, (wake, wake + 45)),
        Opening(Role.REST, medium, lunch + 2 * HOUR, (lunch + 30, bed - 4 * HOUR)),
        Opening(Role.PRACTICE, medium, dinner - 165, (wake + HOUR, bed - HOUR)),
        Opening(Role.PLAN, medium, best - 15, (wake + 20, min(best + 5, wake + 4 * HOUR))),
        Opening(Role.PAUSE, low, best + 90, (best + 30, peak[1])),
        Opening(Role.PRACTICE, low, best + 105 if is_off else wake + 90, (wake + HOUR, lunch)),
        Opening(Role.WORK, medium, best + 2 * HOUR, (best + 30, peak[1])),
        Opening(Role.SNACK, low, (lunch + dinner) // 2, (lunch + 150, dinner - 90)),
        Opening(Role.ADMIN, low, lunch + 165, (lunch + HOUR, dinner)),
    ]
    first = {role for goal in chooser.situation.tastes.goals for role in SERVES.get(goal, ())}
    first |= {Role.REST} if is_recovering else set()
    unwanted = unwanted_roles(chooser)
    wanted = [each for each in openings if each.role not in unwanted]
    return sorted(wanted, key=lambda each: each.role not in first)


def unwanted_roles(chooser: Chooser) -> set[str]:
    """What this day has enough of, or is no day for."""
    day, life = chooser.day, chooser.life
    roles: set[str] = set()
    if chooser.is_day_off or chooser.work_minutes >= A_DAYS_WORK:
        roles.update(DESK_ROLES)
    if chooser.has_exercise or chooser.work_minutes >= A_LONG_DAY:
        roles.update((Role.WORKOUT, Role.STROLL))
    if chooser.situation.readiness.mode == Readiness.RECOVERY:
        roles.update((Role.WORK, Role.ADMIN))
    if life.limits.names_no_food or len(life.meals) < len(Meal):
        roles.add(Role.SNACK)
    if day.naps:
        roles.add(Role.REST)
    return roles
