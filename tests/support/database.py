"""Every test starts with the rows that migrations make, whichever tests ran before it."""

import shutil

import pytest
from django.apps import apps
from django.contrib.contenttypes.models import ContentType
from django.core.management.commands import flush
from django.db import connection, transaction

from benchmarks.harness.server import migrated_database


@pytest.fixture(scope="session")
def django_db_keepdb(django_db_modify_db_settings):
    """On SQLite, the migrations are run once, and each process starts from a copy."""
    if is_copied := connection.vendor == "sqlite":
        shutil.copy(migrated_database(), connection.settings_dict["TEST"]["NAME"])
    return is_copied


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker):
    """A transactional test ends by emptying every table. Django puts back only permissions."""
    with django_db_blocker.unblock():
        tables = apps.get_models(include_auto_created=True)
        made = {table: list(table._base_manager.all()) for table in tables if not table._meta.proxy}

    @transaction.atomic
    def restore(*_, **__):
        for table, rows in made.items():
            table._base_manager.bulk_create(rows)
        ContentType.objects.clear_cache()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(flush, "emit_post_migrate_signal", restore)
        yield
