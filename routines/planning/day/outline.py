"""The outline of a good day: which suggestions it has room for, when, and which matter most."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from routines.common.choices import Goal, Meal, Priority, Readiness, Role, Zone
from routines.planning.day.choosing import A_DAYS_WORK, Chooser
from routines.timing.gaps import Gap
from routines.timing.local_time import HOUR

# They are the same every day, at the same hour.
HABITS = (Role.MOBILITY, Role.REFLECT, Role.SLEEP)
DESK_ROLES = (Role.FOCUS, Role.WORK, Role.ADMIN, Role.PAUSE)
# The role that a goal brings forward.
SERVES: dict[str, Role] = {
    **dict.fromkeys((Goal.STRENGTH, Goal.FITNESS, Goal.RUNNING, Goal.WEIGHT), Role.WORKOUT),
    **dict.fromkeys((Goal.FOCUS, Goal.LEARNING), Role.FOCUS),
    Goal.SLEEP: Role.UNWIND,
    Goal.FLEXIBILITY: Role.MOBILITY,
    Goal.ENERGY: Role.STROLL,
    Goal.STRESS: Role.REST,
    Goal.MOOD: Role.REFLECT,
    Goal.COMPANY: Role.CONNECT,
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
            Role.CONNECT,
            medium,
            lunch + 3 * HOUR if is_off else dinner + HOUR,
            (wake + 3 * HOUR, bed - HOUR),
        ),
        Opening(Role.REFLECT, low, bed - 45, (bed - 2 * HOUR, bed - 10)),
        Opening(Role.UNWIND, low, bed - 105, (dinner + 30, bed - 20)),
        Opening(Role.STROLL, medium, lunch + 45, (lunch + 15, min(dinner + 2 * HOUR, bed - HOUR))),
        Opening(Role.WAKE, medium, wake, (wake, wake + 45)),
        Opening(Role.REST, medium, lunch + 2 * HOUR, (lunch + 30, bed - 2 * HOUR)),
        Opening(Role.PRACTICE, medium, dinner - 165, (wake + HOUR, bed - HOUR)),
        Opening(Role.PLAN, medium, best - 15, (wake + 20, min(best + 5, wake + 4 * HOUR))),
        Opening(Role.PAUSE, low, best + 90, (best + 30, peak[1])),
        Opening(Role.PRACTICE, low, best + 105 if is_off else wake + 90, (wake + HOUR, lunch)),
        Opening(Role.WORK, medium, best + 2 * HOUR, (best + 30, peak[1])),
        Opening(Role.SNACK, low, (lunch + dinner) // 2, (lunch + 150, dinner - 90)),
        Opening(Role.ADMIN, low, lunch + 165, (lunch + HOUR, dinner)),
    ]
    unwanted = unwanted_roles(chooser)
    waiting = [each for each in openings if each.role not in unwanted]
    ordered = []
    for role in _by_importance(chooser):
        if opening := next((each for each in waiting if each.role == role), None):
            waiting.remove(opening)
            ordered.append(opening)
    return [*ordered, *waiting]


def _by_importance(chooser: Chooser) -> Iterable[Role]:
    """Goals and habits come first. The others take turns, so that a short list varies too."""
    tastes, turn = chooser.situation.tastes, chooser.day.date.toordinal()
    pastimes = _in_turn([Role.CONNECT, Role.UNWIND, Role.STROLL, Role.PRACTICE, Role.REST], turn)
    liked = (
        r for r in pastimes if tastes.likes and any(map(tastes.is_liked, chooser.candidates(r)))
    )
    goals = _in_turn([role for goal, role in SERVES.items() if goal in tastes.goals], turn)
    rest = [Role.REST] if chooser.situation.readiness.mode == Readiness.RECOVERY else []
    first, second = _in_turn([Role.WORKOUT, next(liked, pastimes[0])], turn)
    main = [first, Role.MOBILITY, second, Role.FOCUS, Role.REFLECT]
    return dict.fromkeys([*rest, *goals[:1], Role.SLEEP, *goals, *main, *pastimes])


def _in_turn(roles: list[Role], turn: int) -> list[Role]:
    first = turn % (len(roles) or 1)
    return roles[first:] + roles[:first]


def unwanted_roles(chooser: Chooser) -> set[str]:
    """What this day has enough of, or is no day for."""
    day, life = chooser.day, chooser.life
    roles: set[str] = set()
    if chooser.is_day_off or chooser.work_minutes >= A_DAYS_WORK:
        roles.update(DESK_ROLES)
    if chooser.has_exercise or chooser.is_long_day:
        roles.update((Role.WORKOUT, Role.STROLL))
    if chooser.situation.readiness.mode == Readiness.RECOVERY:
        roles.update((Role.WORK, Role.ADMIN))
    if life.limits.names_no_food or len(life.meals) < len(Meal):
        roles.add(Role.SNACK)
    if day.naps:
        roles.add(Role.REST)
    return roles
