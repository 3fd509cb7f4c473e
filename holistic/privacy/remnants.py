"""Deleted rows stay readable in a database's files until the files are rewritten.

SQLite's `secure_delete` is not enough: it leaves the copies made when a row moved between pages.
"""

import logging
import time
from typing import Any

from django.db import OperationalError, connection

from holistic.errors import Conflict

# A rewrite holds the write lock, and other writers give up after 20 seconds.
MAX_BYTES_UNASKED = 256 * 1024**2
CHECKPOINT_ATTEMPTS = 5
CHECKPOINT_WAIT_MS = 1_000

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
            _empty_log()
            logger.warning(advice, "The database is too large to rewrite unasked.")
    except (Conflict, OperationalError) as error:
        logger.warning(advice, error)


def compact() -> None:
    """Rewrite the files from the rows that exist. Writers wait meanwhile."""
    with connection.cursor() as cursor:
        cursor.execute("VACUUM" if connection.vendor == "sqlite" else "VACUUM (FULL, ANALYZE)")
    if connection.vendor == "sqlite":
        _empty_log()


def _empty_log() -> None:
    """In short tries, because writers are held up while a checkpoint waits for a reader."""
    usual = _pragma("busy_timeout")
    _pragma(f"busy_timeout={CHECKPOINT_WAIT_MS}")
    try:
        for _ in range(CHECKPOINT_ATTEMPTS):
            if not _pragma("wal_checkpoint(TRUNCATE)"):
                return
            time.sleep(0.1)
    finally:
        _pragma(f"busy_timeout={usual}")
    raise Conflict("Another process is still reading the earlier contents.")


def _pragma(statement: str) -> Any:
    with connection.cursor() as cursor:
        return cursor.execute(f"PRAGMA {statement}").fetchone()[0]
