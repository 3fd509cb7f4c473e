"""The table of terms that Holistic comes with, and the term groups that came before it.

Migrations load these files, so they must not change: see `routines.catalog.shipped`.
"""

import csv
import tomllib
from pathlib import Path
from typing import Any

TERM_GROUPS_V1 = Path(__file__).with_name("data") / "term_groups_v1.toml"
TERMS_V1 = Path(__file__).with_name("data") / "terms_v1"
_LISTS = ("other_names", "counts_as", "avoid_foods", "avoid_strains")


def terms_v1() -> list[dict[str, Any]]:
    """There is a file for each kind of term."""
    terms = []
    for path in sorted(TERMS_V1.glob("*.csv")):
        for row in csv.DictReader(path.read_text(encoding="utf-8").splitlines()):
            lists = {name: list(filter(None, row.get(name, "").split(";"))) for name in _LISTS}
            terms.append(
                lists
                | {"name": row["name"].lower(), "kind": path.stem}
                | {"max_effort": row.get("max_effort", "")}
                | {"needs_review": bool(row.get("needs_review"))}
            )
    return terms


def term_groups_v1() -> list[dict[str, Any]]:
    groups = tomllib.loads(TERM_GROUPS_V1.read_text(encoding="utf-8"))
    return [
        {"name": name}
        | {field: tuple(map(str.strip, text.split(","))) for field, text in lists.items()}
        for name, lists in groups.items()
    ]


def load_term_groups_v1(apps: Any, schema_editor: Any = None) -> None:
    """For `RunPython`. Rows that are already there stay as staff left them."""
    model = apps.get_model("routines", "TermGroup")
    model.objects.bulk_create([model(**row) for row in term_groups_v1()], ignore_conflicts=True)
