"""Set-up that would otherwise be repeated for each test. None of it changes what a test sees."""

import gc
import ssl
from functools import cache

import pytest
from django.contrib.auth.models import Group, Permission
from django.contrib.contenttypes.models import ContentType
from django.core.management.commands import flush


def pytest_collection_finish():
    # The collector would walk every imported module and collected test, again and again.
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(autouse=True, scope="session")
def _shared_set_up():
    with pytest.MonkeyPatch.context() as patch:
        # Each scripted model gets a new client, which would load the system's certificates.
        patch.setattr(ssl, "create_default_context", cache(ssl.create_default_context))
        patch.setattr(flush, "emit_post_migrate_signal", _replayed(flush.emit_post_migrate_signal))
        yield


def _replayed(emit):
    """After emptying the database, Django works out every permission and role again."""
    tables = [ContentType, Permission, Group, Group.permissions.through]
    first_time = {}

    def restore(*arguments, **options):
        for table, rows in first_time.items():
            table.objects.bulk_create(rows)
        if not first_time:
            emit(*arguments, **options)
            first_time.update({table: list(table.objects.all()) for table in tables})
        ContentType.objects.clear_cache()

    return restore
