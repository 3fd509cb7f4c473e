"""Copying SQLite's write-ahead log into its database, never while another connection commits.

Up to SQLite 3.51.2, a commit that resets the log just as a checkpoint starts can corrupt the
database: https://sqlite.org/wal.html#walresetbug. SQLite's own checkpoints take no write lock, and
even a TRUNCATE one goes ahead without it when it can't get it. So they are turned off in the
settings, and these hold the lock instead.
"""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

from django.db import connection, transaction

from holistic.errors import Conflict

# About SQLite's own threshold, of 1,000 pages.
DUE_AT_BYTES = 4 * 1024**2
EMPTYING_ATTEMPTS = 50
EMPTYING_PAUSE_SECONDS = 0.1


def checkpoint_if_due() -> None:
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        log = _log()
        if log.exists() and log.stat().st_size > DUE_AT_BYTES:
            checkpoint()


def checkpoint() -> None:
    # A connection can't checkpoint inside its own transaction, so a second one does.
    with transaction.atomic(), closing(sqlite3.connect(connection.settings_dict["NAME"])) as other:
        other.execute("PRAGMA wal_checkpoint(PASSIVE)")


def empty_log() -> None:
    """The first commit after a full checkpoint starts the log again, and cuts the rest off."""
    _commit_nothing()
    before = _header()
    for _ in range(EMPTYING_ATTEMPTS):
        checkpoint()
        _commit_nothing()
        if _header() != before:
            return
        time.sleep(EMPTYING_PAUSE_SECONDS)
    raise Conflict("Another process is still reading the earlier contents.")


def _commit_nothing() -> None:
    with connection.cursor() as cursor:
        version = cursor.execute("PRAGMA user_version").fetchone()[0]
        cursor.execute(f"PRAGMA user_version={version}")


def _log() -> Path:
    return Path(f"{connection.settings_dict['NAME']}-wal")


def _header() -> bytes:
    """It changes each time the log starts again."""
    with _log().open("rb") as log:
        return log.read(32)
