"""Which activities suit this member today, best first."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from hashlib import sha256

from routines.catalog.activities import CatalogActivity
from routines.catalog.history import History
from routines.common.choices import Effort, Readiness, Role, TaskType

# Added to an activity's place in its role's rotation, which runs from 0 to 1. Lowest wins.
OWN_ARCHETYPE = -0.35
OTHER_ARCHETYPE = 10
EFFORT_FITS_READINESS = -1
TOO_EASY = 0.4
PLANNED_YESTERDAY = 2
EACH_SKIP = 0.25
EVER_COMPLETED = -0.1


def rank_by_role(
    activities: Sequence[CatalogActivity],
    *,
    day: date,
    archetype: str,
    readiness: Readiness,
    seed: str,
    history: History,
) -> dict[str, list[CatalogActivity]]:
    """Each role's activities take turns by date, so days differ even with no history."""
    roles = defaultdict(list)
    for activity in _allowed(activities, day, archetype, readiness, history):
        roles[activity.role].append(activity)

    fitting = {Readiness.PERFORMANCE: Effort.HARD, Readiness.RECOVERY: Effort.LIGHT}.get(readiness)
    ranked = {}
    for role, pool in roles.items():
        pool.sort(
            key=lambda e: (not _suits(e, archetype), sha256(f"{seed}/{e.slug}".encode()).digest())
        )
        turns = sum(_suits(activity, archetype) for activity in pool) or len(pool)
        costs = {
            activity.slug: (place - day.toordinal()) % turns / turns
            + OWN_ARCHETYPE * (archetype in activity.archetypes)
            + OTHER_ARCHETYPE * (not _suits(activity, archetype))
            + EFFORT_FITS_READINESS * (activity.effort == fitting)
            + TOO_EASY * _too_easy(activity, readiness)
            + _history_cost(activity.slug, day, history)
            for place, activity in enumerate(pool)
        }
        ranked[role] = sorted(pool, key=lambda activity: costs[activity.slug])
    return ranked


def _suits(activity: CatalogActivity, archetype: str) -> bool:
    return not activity.archetypes or archetype in activity.archetypes


def _too_easy(activity: CatalogActivity, readiness: Readiness) -> bool:
    main_effort = activity.role in (Role.FOCUS, Role.WORKOUT)
    return main_effort and activity.effort == Effort.LIGHT and readiness != Readiness.RECOVERY


def _history_cost(slug: str, day: date, history: History) -> float:
    days = history.days_since(slug, day)
    return (
        (0 if days is None else PLANNED_YESTERDAY / max(days, 1))
        + EACH_SKIP * history.skipped.get(slug, 0)
        + EVER_COMPLETED * bool(history.completed.get(slug))
    )


def _allowed(
    activities: Sequence[CatalogActivity],
    day: date,
    archetype: str,
    readiness: Readiness,
    history: History,
) -> Iterable[CatalogActivity]:
    trained_yesterday = any(
        activity.task_type == TaskType.EXERCISE
        and activity.effort == Effort.HARD
        and history.days_since(activity.slug, day) == 1
        for activity in activities
    )
    recovering = readiness == Readiness.RECOVERY
    for activity in activities:
        exercise = activity.task_type == TaskType.EXERCISE
        if activity.effort == Effort.HARD or activity.is_demanding:
            fits = (
                _suits(activity, archetype)
                and not recovering
                and not (exercise and trained_yesterday)
            )
        else:
            fits = activity.effort != Effort.MODERATE or not recovering
        if fits and not history.gives_way(activity.slug):
            yield activity
