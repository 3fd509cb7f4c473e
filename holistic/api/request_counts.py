"""The recent requests of each caller, counted across processes without the database's write lock.

PostgreSQL has an unlogged table. With SQLite every process is on one machine, so they share a file
of their own. If either can't be written, each process counts in its memory until it can.
"""

import logging
import sqlite3
import threading
import time
from collections.abc import Callable
from functools import cache
from typing import Any

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection

TABLE = "api_recent_request"
_CREATE = f"""CREATE TABLE IF NOT EXISTS {TABLE}
    (caller text, number integer, at real, PRIMARY KEY (caller, number)) WITHOUT ROWID"""
_LOOK = f"""SELECT newest, (SELECT at FROM {TABLE} WHERE caller = ? AND number = newest + 1 - ?)
    FROM (SELECT coalesce(max(number), 0) AS newest FROM {TABLE} WHERE caller = ?) AS so_far"""
_ADD = f"INSERT INTO {TABLE} VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
FILE = "rate_limit.sqlite3"
CHORE_SECONDS = 60

Execute = Callable[[str, tuple[Any, ...]], Any]

logger = logging.getLogger(__name__)
_one_thread = threading.Lock()
_last_done: dict[object, float] = {}


def count_request(caller: str, *, most: int, seconds: int) -> float:
    """Count it and return 0, or else return how long the caller must wait."""
    try:
        if connection.vendor == "postgresql":
            return _count(_on_postgresql, caller, most, seconds)
        with _one_thread:
            return _count(
                _opened(str(settings.HOLISTIC_HOME / FILE)).execute, caller, most, seconds
            )
    except (DatabaseError, sqlite3.Error) as error:
        if _is_due("warning"):
            logger.warning("The rate limit is counted by each process for now: %s", error)
        with _one_thread:
            return _count(_opened(":memory:").execute, caller, most, seconds)


def _count(execute: Execute, caller: str, most: int, seconds: int) -> float:
    """Requests are numbered, so the one that must have aged out is found by its key."""
    if _is_due(execute):
        execute(f"DELETE FROM {TABLE} WHERE at < ?", (time.time() - seconds,))
    while True:
        [(newest, oldest_at)] = execute(_LOOK, (caller, most, caller)).fetchall()
        now = time.time()
        if oldest_at is not None and oldest_at + seconds > now:
            return float(min(oldest_at + seconds - now, seconds))
        # Nothing is added if another process has just taken the number.
        if execute(_ADD, (caller, newest + 1, now)).rowcount:
            return 0


def _is_due(chore: object) -> bool:
    now = time.monotonic()
    if is_due := now - _last_done.get(chore, -CHORE_SECONDS) >= CHORE_SECONDS:
        _last_done[chore] = now
    return is_due


def _on_postgresql(sql: str, values: tuple[Any, ...]) -> Any:
    connection.ensure_connection()
    with connection.wrap_database_errors:
        return connection.connection.execute(sql.replace("?", "%s"), values)


@cache
def _opened(path: str) -> sqlite3.Connection:
    """The counts are not worth a wait for the disk."""
    opened = sqlite3.connect(path, timeout=1, isolation_level=None, check_same_thread=False)
    opened.executescript(f"PRAGMA synchronous=OFF; PRAGMA journal_mode=PERSIST; {_CREATE}")
    return opened
