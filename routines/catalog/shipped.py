"""The activities that a new installation starts with.

A migration loads this version of the file, so neither it nor this code may change what they
produce. New activities go in a new file, with a migration of their own.
"""

import csv
from pathlib import Path
from typing import Any

ACTIVITIES_V1 = Path(__file__).with_name("data") / "activities_v1.csv"


def activities_v1() -> list[dict[str, Any]]:
    with ACTIVITIES_V1.open(encoding="utf-8", newline="") as file:
        rows: list[dict[str, Any]] = list(csv.DictReader(file))
    for row in rows:
        row["minutes"] = int(row["minutes"])
        for name in ("parts_of_day", "archetypes", "tags"):
            row[name] = tuple(filter(None, row[name].split(";")))
    return rows


def load_activities_v1(apps: Any, schema_editor: Any = None) -> None:
    """For `RunPython`. Rows that are already there stay as staff left them."""
    model = apps.get_model("routines", "Activity")
    model.objects.bulk_create([model(**row) for row in activities_v1()], ignore_conflicts=True)
