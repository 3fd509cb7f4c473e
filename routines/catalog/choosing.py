"""Which activities suit this member today, best first."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from hashlib import sha256

from routines.catalog.entries import Effort, Entry, Role
from routines.catalog.history import History
from routines.choices import Readiness, TaskType

# Added to an activity's place in its role's rotation, which runs from 0 to 1. Lowest wins.
OWN_ARCHETYPE = -0.35
OTHER_ARCHETYPE = 10
EFFORT_FITS_READINESS = -1
TOO_EASY = 0.4
PLANNED_YESTERDAY = 2
EACH_SKIP = 0.25
EVER_COMPLETED = -0.1


def rank_by_role(
    entries: Sequence[Entry],
    *,
    day: date,
    archetype: str,
    readiness: Readiness,
    seed: str,
    history: History,
) -> dict[str, list[Entry]]:
    """Each role's activities take turns by date, so days differ even with no history."""
    roles = defaultdict(list)
    for entry in _allowed(entries, day, archetype, readiness, history):
        roles[entry.role].append(entry)

    fitting = {Readiness.PERFORMANCE: Effort.HARD, Readiness.RECOVERY: Effort.LIGHT}.get(readiness)
    ranked = {}
    for role, pool in roles.items():
        pool.sort(
            key=lambda e: (not _suits(e, archetype), sha256(f"{seed}/{e.slug}".encode()).digest())
        )
        turns = sum(_suits(entry, archetype) for entry in pool) or len(pool)
        costs = {
            entry.slug: (place - day.toordinal()) % turns / turns
            + OWN_ARCHETYPE * (archetype in entry.archetypes)
            + OTHER_ARCHETYPE * (not _suits(entry, archetype))
            + EFFORT_FITS_READINESS * (entry.effort == fitting)
            + TOO_EASY * _too_easy(entry, readiness)
            + _history_cost(entry.slug, day, history)
            for place, entry in enumerate(pool)
        }
        ranked[role] = sorted(pool, key=lambda entry: costs[entry.slug])
    return ranked


def _suits(entry: Entry, archetype: str) -> bool:
    return not entry.archetypes or archetype in entry.archetypes


def _too_easy(entry: Entry, readiness: Readiness) -> bool:
    main_effort = entry.role in (Role.FOCUS, Role.WORKOUT)
    return main_effort and entry.effort == Effort.LIGHT and readiness != Readiness.RECOVERY


def _history_cost(slug: str, day: date, history: History) -> float:
    days = history.days_since(slug, day)
    return (
        (0 if days is None else PLANNED_YESTERDAY / max(days, 1))
        + EACH_SKIP * history.skipped.get(slug, 0)
        + EVER_COMPLETED * bool(history.completed.get(slug))
    )


def _allowed(
    entries: Sequence[Entry], day: date, archetype: str, readiness: Readiness, history: History
) -> Iterable[Entry]:
    trained_yesterday = any(
        entry.task_type == TaskType.EXERCISE
        and entry.effort == Effort.HARD
        and history.days_since(entry.slug, day) == 1
        for entry in entries
    )
    recovering = readiness == Readiness.RECOVERY
    for entry in entries:
        exercise = entry.task_type == TaskType.EXERCISE
        if entry.effort == Effort.HARD:
            fits = (
                _suits(entry, archetype) and not recovering and not (exercise and trained_yesterday)
            )
        else:
            demanding = entry.task_type in (TaskType.FOCUS, TaskType.WORK)
            fits = entry.effort == Effort.LIGHT or demanding or not recovering
        if fits and not history.gives_way(entry.slug):
            yield entry
