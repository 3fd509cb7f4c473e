"""What a member's finished job was given is a copy of what it stored, which deleting missed."""

from typing import Any

from django.db import migrations


def drop_inputs(apps: Any, schema_editor: Any) -> None:
    jobs = apps.get_model("jobs", "Job").objects
    jobs.filter(status="succeeded", member__isnull=False).update(input={})


class Migration(migrations.Migration):
    dependencies = [("jobs", "0002_references_and_turns")]

    operations = [migrations.RunPython(drop_inputs, migrations.RunPython.noop)]
