"""The prompt for a seed with one field changed, so its runs could not find their answers again.

Each such run gets a reader of its own, under which the answers behind its verdicts are stored.
"""

import hashlib
import json
from itertools import islice

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def keep_answers(apps: Apps, _: BaseDatabaseSchemaEditor) -> None:
    runs = apps.get_model("formulas", "Run").objects
    readings = apps.get_model("formulas", "Reading").objects
    extraction = apps.get_model("formulas", "Extraction")
    for run, member, seed in runs.values_list("pk", "dataset__member", "version__source"):
        if len(json.loads(seed)["extract"]["fields"]) != 1:
            continue
        reader = hashlib.sha256(f"run {run}".encode()).digest()
        read = readings.filter(verdict__run=run, source="model")
        answers = (
            extraction(
                key=hashlib.sha256(reader + text.encode()).hexdigest(),
                member_id=member,
                fields=fields,
                spans=spans,
            )
            for text, fields, spans in read.values_list(
                "document__text", "fields", "spans"
            ).iterator()
        )
        while batch := list(islice(answers, 500)):
            extraction.objects.bulk_create(batch, ignore_conflicts=True)
        runs.filter(pk=run).update(readers=[reader.hex()])


class Migration(migrations.Migration):
    dependencies = [("formulas", "0002_run_readers")]
    operations = [migrations.RunPython(keep_answers, migrations.RunPython.noop)]
