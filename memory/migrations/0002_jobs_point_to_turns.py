"""Chat jobs drop their copies of a turn, and a waiting import's messages move to its file."""

import json
import zlib
from typing import Any

from django.db import migrations


def point_to_turns(apps: Any, schema_editor: Any) -> None:
    chats = apps.get_model("jobs", "Job").objects.filter(kind="memory.chat")
    begun = chats.filter(pk__in=apps.get_model("memory", "Turn").objects.values("pk"))
    begun.update(input={})
    apps.get_model("jobs", "UploadChunk").objects.filter(job__in=begun).delete()
    for pk in list(chats.filter(status="succeeded").values_list("pk", flat=True)):
        chats.filter(pk=pk).update(reference={"turn": str(pk)})


def move_messages_to_files(apps: Any, schema_editor: Any) -> None:
    imports = apps.get_model("jobs", "Job").objects.filter(kind="memory.import_messages")
    for pk in list(imports.exclude(status="succeeded").values_list("pk", flat=True)):
        job = imports.get(pk=pk)
        job.chunks.create(position=0, data=zlib.compress(json.dumps(job.input).encode()))
        imports.filter(pk=pk).update(input={}, upload_name="messages.json")


class Migration(migrations.Migration):
    dependencies = [("memory", "0001_initial"), ("jobs", "0003_drop_used_inputs")]

    operations = [
        migrations.RunPython(point_to_turns, migrations.RunPython.noop),
        migrations.RunPython(move_messages_to_files, migrations.RunPython.noop),
    ]
