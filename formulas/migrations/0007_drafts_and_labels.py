"""Publishes each seed's latest version, and ties each label to the fields it was given for."""

import json
from typing import Any

from django.apps.registry import Apps
from django.db import migrations, models


def _fields(source: str) -> dict[str, tuple[Any, ...]]:
    return {
        field["name"]: (field["type"], field.get("values") or {}, field.get("description") or "")
        for field in json.loads(source)["extract"]["fields"]
    }


def _renames(before: dict[str, Any], after: dict[str, Any]) -> dict[str, str]:
    gone, new = (
        {name: asked for name, asked in one.items() if name.lower() not in map(str.lower, other)}
        for one, other in ((before, after), (after, before))
    )
    return {
        old: name
        for old, asked in gone.items()
        for name in new
        if new[name] == asked and any(asked[1:])
        if [*gone.values(), *new.values()].count(asked) == 2
    }


def publish_and_tie_labels(apps: Apps, schema_editor: object) -> None:
    for seed in apps.get_model("formulas", "Seed").objects.all():
        fields: dict[int, dict[str, Any]] = {}
        for version in seed.versions.order_by("number"):
            fields[version.number] = _fields(version.source)
            version.renames = _renames(fields.get(version.number - 1, {}), fields[version.number])
            version.published_by, version.published_at = version.author, version.created_at
            version.save()
            seed.published_number = version.number
        seed.save()
        if not fields:
            continue
        newest = {frozenset(names): number for number, names in fields.items()}
        labels = list(seed.labels.filter(relevant=True).values_list("pk", "fields"))
        for pk, answers in labels:
            number = newest.get(frozenset(answers), seed.published_number)
            seed.labels.filter(pk=pk).update(version=number)
        # "Not relevant" has so far held for every version, and still does for those that exist.
        *earlier, last = ([n, dict.fromkeys(fields[n])] for n in sorted(newest.values()))
        seed.labels.filter(relevant=False).update(version=last[0], fields=last[1], earlier=earlier)


def withdraw_proofs(apps: Apps, schema_editor: object) -> None:
    """A verdict is not proven over documents that the filter hid."""
    verdicts = apps.get_model("formulas", "Verdict").objects
    verdicts.filter(proven=True, filtered_out__gt=0).update(proven=False)


class Migration(migrations.Migration):
    dependencies = [
        ("formulas", "0006_demo_subjects_are_members"),
    ]

    operations = [
        migrations.AddField(
            model_name="dataset",
            name="ignored_columns",
            field=models.JSONField(
                blank=True, default=list, help_text="Never read as labels, whatever their names."
            ),
        ),
        migrations.AddField(
            model_name="label",
            name="earlier",
            field=models.JSONField(
                blank=True,
                default=list,
                help_text="Other versions' numbers and answers, oldest first.",
            ),
        ),
        migrations.AddField(
            model_name="label",
            name="version",
            field=models.PositiveIntegerField(
                default=1, help_text="The one whose fields these are."
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="error",
            field=models.TextField(blank=True, help_text="Set when every model call failed."),
        ),
        migrations.AddField(
            model_name="seed",
            name="published_number",
            field=models.PositiveIntegerField(
                blank=True, editable=False, null=True, verbose_name="published version"
            ),
        ),
        migrations.AddField(
            model_name="seedversion",
            name="is_discarded",
            field=models.BooleanField(default=False, help_text="Kept, since runs may rest on it."),
        ),
        migrations.AddField(
            model_name="seedversion",
            name="published_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="seedversion",
            name="published_by",
            field=models.CharField(blank=True, max_length=255),
        ),
        migrations.AddField(
            model_name="seedversion",
            name="renames",
            field=models.JSONField(
                blank=True,
                default=dict,
                help_text="Fields of the version before, and their names here.",
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="coverage",
            field=models.JSONField(
                default=dict,
                editable=False,
                help_text="What it had read and missed, when it ended.",
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="recall",
            field=models.FloatField(default=0.95, help_text="The share to find."),
        ),
        migrations.AlterField(
            model_name="run",
            name="early_stop",
            field=models.CharField(
                choices=[
                    ("proven", "When the verdict is proven"),
                    ("off", "Never"),
                    ("seed", "When the seed says so (unproven)"),
                ],
                default="proven",
                max_length=10,
                verbose_name="stop reading",
            ),
        ),
        migrations.RunPython(publish_and_tie_labels, migrations.RunPython.noop),
        migrations.RunPython(withdraw_proofs, migrations.RunPython.noop),
    ]
