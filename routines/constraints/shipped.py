"""The term groups that a new installation starts with.

A migration loads this version of the file, so it must not change: see `routines.catalog.shipped`.
"""

import tomllib
from pathlib import Path
from typing import Any

TERM_GROUPS_V1 = Path(__file__).with_name("data") / "term_groups_v1.toml"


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
