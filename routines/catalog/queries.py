"""Reading the catalogue, which every plan and refit does."""

import json
from dataclasses import fields
from functools import lru_cache
from typing import Any

from django.db.models import JSONField, TextField
from django.db.models.functions import Cast

from routines.catalog.activities import CatalogActivity
from routines.models.activities import Activity

NAMES = [each.name for each in fields(CatalogActivity)]
LISTS = {name for name in NAMES if isinstance(Activity._meta.get_field(name), JSONField)}


def active_activities() -> list[CatalogActivity]:
    """Lists are read as text, so that a row that has not changed is not parsed again."""
    columns = [Cast(name, TextField()) if name in LISTS else name for name in NAMES]
    return list(map(_activity, Activity.objects.filter(is_active=True).values_list(*columns)))


@lru_cache(maxsize=5_000)
def _activity(row: tuple[Any, ...]) -> CatalogActivity:
    values = dict(zip(NAMES, row, strict=True))
    for name in LISTS:
        listed = json.loads(values[name] or "null")
        values[name] = None if listed is None else tuple(listed)
    return CatalogActivity(**values)
