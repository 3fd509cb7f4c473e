"""The activities that Holistic comes with.

Migrations load these files, so neither they nor this code may change what they produce. New
activities go in a new file, with a migration of their own.
"""

import csv
from pathlib import Path
from typing import Any

DATA = Path(__file__).with_name("data")
Row = dict[str, Any]


def _read(file_name: str, *, lists: tuple[str, ...]) -> list[Row]:
    with (DATA / file_name).open(encoding="utf-8", newline="") as file:
        rows: list[Row] = list(csv.DictReader(file))
    for row in rows:
        row["minutes"] = int(row["minutes"])
        for name in ("parts_of_day", "archetypes", *lists):
            row[name] = tuple(filter(None, row[name].split(";")))
    return rows


def activities_v1() -> list[Row]:
    return _read("activities_v1.csv", lists=("tags",))


def activities_v2() -> list[Row]:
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
    """For `RunPython`."""
    model = apps.get_model("routines", "Activity")
    rows = [model(**row) for row in upgraded_to_v2(list(model.objects.values()))]
    for row in rows:
        if row.pk:
            row.save()
    model.objects.bulk_create([row for row in rows if not row.pk])


def upgraded_to_v2(stored: list[Row]) -> list[Row]:
    """What staff changed stays, and what they deleted does not come back."""
    before = {row["slug"]: row for row in activities_v1()}
    after = {row["slug"]: row for row in activities_v2()}
    taken = before.keys() | {row["slug"] for row in stored}
    kept = [
        _upgraded(row, before.get(row["slug"], {}), after.get(row["slug"], {})) for row in stored
    ]
    return kept + [row for slug, row in after.items() if slug not in taken]


def _upgraded(stored: Row, old: Row, new: Row) -> Row:
    listed = {
        name: list(value) if isinstance(value, tuple) else value for name, value in old.items()
    }
    edited = {name for name in old if stored[name] != listed[name]}
    if old and edited.isdisjoint({"title", "description", "tags"}):
        row = stored | {name: value for name, value in new.items() if name not in edited}
        if row["grows_to"] and row["grows_to"] <= row["minutes"]:
            row["grows_to"] = None
    else:
        # Only staff know what is in it. Their tags stay in sight, for when they fill it in.
        row = stored | {"ingredients": None, "strains": None, "topics": stored["tags"]}
    if row["task_type"] in ("focus", "work", "nutrition") and not row["strains"]:
        # Effort used to be the mind's as well as the body's.
        row |= {"effort": "none", "is_demanding": row["is_demanding"] or row["effort"] == "hard"}
    return row
