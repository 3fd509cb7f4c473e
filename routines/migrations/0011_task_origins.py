from typing import Any

from django.db import migrations, models
from django.db.models import F


def give_origins(apps: Any, schema_editor: Any) -> None:
    tasks = apps.get_model("routines", "PlanItem").objects
    tasks.update(origin="suggestion")
    tasks.filter(task_type="nutrition", task_title__iregex="breakfast|lunch|dinner").update(
        origin="meal"
    )
    # A pinned task whose title came from neither the catalogue nor the model is a person's.
    pinned = tasks.filter(is_pinned=True, activity="")
    written = pinned.filter(plan__raw_reply__contains=F("task_title"))
    pinned.exclude(pk__in=written.values("pk")).update(origin="added")
    tasks.filter(plan__source="import").update(origin="import")


class Migration(migrations.Migration):
    dependencies = [
        ("routines", "0010_commitments_and_trips"),
    ]

    operations = [
        migrations.AddField(
            model_name="plan",
            name="commutes",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="plan",
            name="events",
            field=models.JSONField(default=list, help_text="Those that the day was fitted around."),
        ),
        migrations.AddField(
            model_name="plan",
            name="overrides",
            field=models.JSONField(
                default=dict, help_text="What the request set for this day only."
            ),
        ),
        migrations.AddField(
            model_name="plan",
            name="removed",
            field=models.JSONField(default=list, help_text="Tasks that must not be planned again."),
        ),
        migrations.AddField(
            model_name="plan",
            name="sleep",
            field=models.JSONField(
                default=list, help_text="Before and after the day, and any nap."
            ),
        ),
        migrations.AddField(
            model_name="planitem",
            name="commitment_id",
            field=models.UUIDField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="planitem",
            name="effort",
            field=models.CharField(
                blank=True,
                choices=[
                    ("none", "None"),
                    ("light", "Light"),
                    ("moderate", "Moderate"),
                    ("hard", "Hard"),
                ],
                max_length=20,
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="planitem",
            name="ingredients",
            field=models.JSONField(blank=True, help_text="Null if they are not known.", null=True),
        ),
        migrations.AddField(
            model_name="planitem",
            name="is_medication",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="planitem",
            name="origin",
            field=models.CharField(
                choices=[
                    ("commitment", "Commitment"),
                    ("meal", "Meal"),
                    ("suggestion", "Suggestion"),
                    ("added", "Added"),
                    ("import", "Import"),
                ],
                default="added",
                max_length=20,
            ),
        ),
        migrations.AddField(
            model_name="planitem",
            name="role",
            field=models.CharField(
                blank=True, help_text="Its place in the day's outline.", max_length=20
            ),
        ),
        migrations.AddField(
            model_name="planitem",
            name="strains",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name="planrevision",
            name="move_id",
            field=models.UUIDField(
                blank=True,
                help_text="Shared by the two revisions of a move between days.",
                null=True,
            ),
        ),
        migrations.AlterField(
            model_name="activity",
            name="effort",
            field=models.CharField(
                choices=[
                    ("none", "None"),
                    ("light", "Light"),
                    ("moderate", "Moderate"),
                    ("hard", "Hard"),
                ],
                default="light",
                help_text="Hard activities are never planned near bed or on a Recovery day.",
                max_length=20,
            ),
        ),
        migrations.RunPython(give_origins, migrations.RunPython.noop),
    ]
