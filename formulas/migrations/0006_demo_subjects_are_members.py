"""The demo's dataset named its subjects by the members' names, so erasure did not reach them."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

DATASET = "Members' notes (made-up)"
USER_IDS = {f"{name} (made-up)": f"demo-{name.lower()}" for name in ("Ada", "Ben", "Chen", "Dara")}


def use_member_ids(apps: Apps, _: BaseDatabaseSchemaEditor) -> None:
    datasets = apps.get_model("formulas", "Dataset").objects
    verdicts = apps.get_model("formulas", "Verdict").objects
    answers = apps.get_model("formulas", "Extraction").objects
    for dataset in datasets.filter(name=DATASET, member=None):
        if dataset.documents.exclude(subject__in=USER_IDS).exists():
            continue  # Staff gave a dataset of their own this name.
        for name, user_id in USER_IDS.items():
            documents = dataset.documents.filter(subject=name)
            answers.filter(document__in=documents).update(subject=user_id)
            verdicts.filter(run__dataset=dataset, subject=name).update(subject=user_id)
            for document in list(documents):
                document.subject = document.attributes["subject"] = user_id
                document.save(update_fields=["subject", "attributes"])


class Migration(migrations.Migration):
    dependencies = [("formulas", "0005_find_subjects_of_answers")]
    operations = [migrations.RunPython(use_member_ids, migrations.RunPython.noop)]
