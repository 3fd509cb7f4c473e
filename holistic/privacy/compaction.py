"""Deleted rows stay readable in a database's files until the files are rewritten.

SQLite's `secure_delete` is not enough: it leaves the copies made when a row moved between pages.
"""

import logging
from typing import Any

from django.db import OperationalError, connection

from holistic.database.sqlite_checkpoints import empty_log
from holistic.errors import Conflict

# A rewrite holds the write lock, and other writers give up after 20 seconds.
MAX_BYTES_UNASKED = 256 * 1024**2

logger = logging.getLogger(__name__)


def clear_remnants() -> None:
    """Follows an erasure, which stands whatever happens here."""
    if connection.vendor != "sqlite":
        return
    advice = "Erased text may remain in the database's files until you run `holistic compact`. %s"
    try:
        if _pragma("page_count") * _pragma("page_size") <= MAX_BYTES_UNASKED:
            compact()
        else:
            empty_log()
            logger.warning(advice, "The database is too large to rewrite unasked.")
    except (Conflict, OperationalError) as error:
        logger.warning(advice, error)


def compact() -> None:
    """Rewrite the files from the rows that exist. Writers wait meanwhile."""
    with connection.cursor() as cursor:
        cursor.execute("VACUUM" if connection.vendor == "sqlite" else "VACUUM (FULL, ANALYZE)")
    if connection.vendor == "sqlite":
        empty_log()


def _pragma(statement: str) -> Any:
    with connection.cursor() as cursor:
        return cursor.execute(f"PRAGMA {statement}").fetchone()[0]
