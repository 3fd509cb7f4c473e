from typing import Any

from django.db import migrations


def create(apps: Any, schema_editor: Any) -> None:
    """It is unlogged, so that counting a request never waits for the disk. SQLite uses a file."""
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.execute(
            "CREATE UNLOGGED TABLE IF NOT EXISTS api_recent_request "
            "(caller text, number bigint, at double precision, PRIMARY KEY (caller, number))"
        )


class Migration(migrations.Migration):
    dependencies = [("api", "0002_drop_unencrypted_answers")]
    operations = [migrations.RunPython(create, migrations.RunPython.noop)]
