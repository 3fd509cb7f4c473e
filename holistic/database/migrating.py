"""Migrating once, however many processes start together."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from holistic.errors import NotConfigured

_ADVISORY_LOCK = int.from_bytes(b"holistic")


@contextmanager
def _migration_lock() -> Iterator[None]:
    if connection.vendor != "postgresql":
        with (settings.HOLISTIC_HOME / "migrate.lock").open("w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_ADVISORY_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_ADVISORY_LOCK])


def pending_migrations() -> int:
    executor = MigrationExecutor(connection)
    return len(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def migrate(*, upgrade: bool) -> None:
    """Set up an empty database. One that holds an earlier release changes only with `upgrade`."""
    try:
        with _migration_lock():
            if not pending_migrations():
                return
            if MigrationRecorder(connection).applied_migrations() and not upgrade:
                raise NotConfigured("The database is out of date. Run `holistic migrate` first.")
            call_command("migrate", interactive=False, verbosity=0)
    except DatabaseError as error:
        raise NotConfigured(f"The database can't be used: {error}") from error
