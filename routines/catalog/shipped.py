"""The activities that Holistic comes with.

Migrations load these files, so neither they nor this code may change what they produce. New
activities go in a new file, with a migration of their own.
"""

import csv
from pathlib import Path
from typing import Any

DATA = Path(__file__).with_name("data")


def _read(file_name: str, *, lists: tuple[str, ...]) -> list[dict[str, Any]]:
    with (DATA / file_name).open(encoding="utf-8", newline="") as file:
        rows: list[dict[str, Any]] = list(csv.DictReader(file))
    for row in rows:
        row["minutes"] = int(row["minutes"])
        for name in ("parts_of_day", "archetypes", *lists):
            row[name] = tuple(filter(None, row[name].split(";")))
    return rows


def activities_v1() -> list[dict[str, Any]]:
    return _read("activities_v1.csv", lists=("tags",))


def activities_v2() -> list[dict[str, Any]]:
    """The whole catalogue: version 1's rows, completed, and the new ones."""
    rows = _read("activities_v2.csv", lists=("goals", "topics", "strains", "ingredients"))
    for row in rows:
        row["grows_to"] = int(row["grows_to"]) if row["grows_to"] else None
        for name in ("is_demanding", "is_habit", "is_portable"):
            row[name] = row[name] == "yes"
    return rows


def load_activities_v1(apps: Any, schema_editor: Any = None) -> None:
    """For `RunPython`. Rows that are already there stay as staff left them."""
    model = apps.get_model("routines", "Activity")
    model.objects.bulk_create([model(**row) for row in activities_v1()], ignore_conflicts=True)


def load_activities_v2(apps: Any, schema_editor: Any = None) -> None:
    """For `RunPython`. What staff changed stays, and what they deleted does not come back."""
    model = apps.get_model("routines", "Activity")
    before = {row["slug"]: row for row in activities_v1()}
    after = {row["slug"]: row for row in activities_v2()}
    stored = list(model.objects.all())
    for activity in stored:
        old = before.get(activity.slug)
        if old and all(_is_as(activity, old, name) for name in ("title", "description", "tags")):
            _complete(activity, old, after[activity.slug])
        # Effort used to be the mind's as well as the body's.
        if activity.task_type in ("focus", "work", "nutrition"):
            activity.is_demanding |= activity.effort == "hard"
            activity.effort = "none"
        activity.save()
    taken = before.keys() | {activity.slug for activity in stored}
    model.objects.bulk_create(model(**row) for slug, row in after.items() if slug not in taken)


def _is_as(activity: Any, row: dict[str, Any], name: str) -> bool:
    value = getattr(activity, name)
    return bool((tuple(value) if isinstance(value, list) else value) == row[name])


def _complete(activity: Any, old: dict[str, Any], new: dict[str, Any]) -> None:
    for name, value in new.items():
        if name not in old or _is_as(activity, old, name):
            setattr(activity, name, value)
    if activity.grows_to and activity.grows_to <= activity.minutes:
        activity.grows_to = None
