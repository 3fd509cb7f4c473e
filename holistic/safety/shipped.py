"""The helplines and replies that come with Holistic. Each `migrate` renews the unedited ones."""

import functools
import tomllib
from typing import Any

from django.apps import apps as installed
from django.apps.registry import Apps
from django.db import DEFAULT_DB_ALIAS

from holistic.safety.concerns import DATA

TABLES = {"Helplines": "country", "Wording": "language"}


@functools.cache
def shipped(table: str) -> dict[str, dict[str, str]]:
    return tomllib.loads((DATA / f"{table.lower()}.toml").read_text(encoding="utf-8"))


def load_shipped(using: str = DEFAULT_DB_ALIAS, apps: Apps = installed, **signal: Any) -> None:
    for table, key in TABLES.items():
        try:
            model = apps.get_model("safety", table)
        except LookupError:
            return  # Only some apps have been migrated.
        rows = model.objects.using(using)
        edited = set(rows.filter(is_edited=True).values_list(key, flat=True))
        fresh = {name: fields for name, fields in shipped(table).items() if name not in edited}
        rows.bulk_create(
            [model(**{key: name}, **fields) for name, fields in fresh.items()],
            update_conflicts=True,
            unique_fields=[key],
            update_fields=[f.name for f in model._meta.fields if not f.unique],
        )
