"""Let an erasure reach what earlier runs stored about a subject.

A stored answer's key is a digest of a reader and a text, so its document is found by trying each
run's readers on each text. A warning that named a subject as its example loses the example.
"""

import hashlib
import re
from typing import Any

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

BATCH = 500
EXAMPLE = re.compile(r"(?<=subject\(s\)), such as .*(?=\. Each one)", re.DOTALL)


def find_subjects(apps: Apps, _: BaseDatabaseSchemaEditor) -> None:
    extraction = apps.get_model("formulas", "Extraction")
    runs = apps.get_model("formulas", "Run").objects.filter(dataset__member=None)
    readers = {each for used in runs.values_list("readers", flat=True) for each in used}
    prefixes = list(map(bytes.fromhex, readers))
    unplaced = set(extraction.objects.filter(member=None).values_list("key", flat=True))
    documents = apps.get_model("formulas", "Document").objects.filter(dataset__member=None)
    rows, after = documents.order_by("pk").values_list("pk", "subject", "text"), 0
    while unplaced and (batch := list(rows.filter(pk__gt=after)[:BATCH])):
        placed = []
        for pk, subject, text in batch:
            keys = {hashlib.sha256(prefix + text.encode()).hexdigest() for prefix in prefixes}
            placed += [extraction(key=k, document_id=pk, subject=subject) for k in keys & unplaced]
            unplaced -= keys
        extraction.objects.bulk_update(placed, ["document", "subject"], batch_size=100)
        after = batch[-1][0]


def _unnamed(warnings: Any) -> list[str]:
    return [EXAMPLE.sub("", warning) for warning in warnings]


def drop_examples(apps: Apps, _: BaseDatabaseSchemaEditor) -> None:
    runs = apps.get_model("formulas", "Run").objects
    for pk, warnings in list(runs.exclude(warnings=[]).values_list("pk", "warnings")):
        runs.filter(pk=pk).update(warnings=_unnamed(warnings))
    jobs = apps.get_model("jobs", "Job").objects.filter(kind="formulas.run", status="succeeded")
    for job, result in list(jobs.values_list("pk", "reference")):
        if result and result.get("warnings"):
            jobs.filter(pk=job).update(
                reference=result | {"warnings": _unnamed(result["warnings"])}
            )


class Migration(migrations.Migration):
    dependencies = [("formulas", "0004_subjects_of_answers"), ("jobs", "0003_drop_used_inputs")]
    operations = [
        migrations.RunPython(find_subjects, migrations.RunPython.noop),
        migrations.RunPython(drop_examples, migrations.RunPython.noop),
    ]
