"""Writing many events in a moment.

`bulk_create` converts every value while it holds SQLite's one write lock, and for a large calendar
that is most of the write. Here the values are converted first.
"""

from collections.abc import Iterable
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection, connections

from routines.models.calendars import CalendarEvent

Row = list[Any]

_FIELDS = CalendarEvent._meta.fields
_COLUMNS = [field.attname for field in _FIELDS]
_CHANGING = [name for name in _COLUMNS if name not in ("id", "member_id", "uid")]
_UPSERT = (
    f"INSERT INTO {CalendarEvent._meta.db_table} ({', '.join(_COLUMNS)}) "
    f"VALUES ({', '.join(['%s'] * len(_COLUMNS))}) ON CONFLICT (member_id, uid) "
    f"DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in _CHANGING)}"
)


def rows_of(events: Iterable[CalendarEvent]) -> list[Row]:
    database = connections[DEFAULT_DB_ALIAS]
    return [
        [field.get_db_prep_save(getattr(event, field.attname), database) for field in _FIELDS]
        for event in events
    ]


def upsert(rows: list[Row]) -> None:
    """An event whose UID is stored already keeps its id."""
    with connection.cursor() as cursor:
        cursor.executemany(_UPSERT, rows)
