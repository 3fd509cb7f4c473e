import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memory", "0001_initial"),
        ("routines", "0007_sleep_imports"),
    ]

    operations = [
        migrations.CreateModel(
            name="Quote",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField()),
                ("note", models.TextField(blank=True)),
            ],
        ),
        migrations.AddField(
            model_name="planrevision",
            name="author_identity",
            field=models.TextField(blank=True, help_text="Whose undo can take it back."),
        ),
        migrations.AddField(
            model_name="planrevision",
            name="changes",
            field=models.JSONField(help_text="What differs from the revision before.", null=True),
        ),
        migrations.AddField(
            model_name="planrevision",
            name="raw_reply",
            field=models.TextField(blank=True, help_text="The snapshot's."),
        ),
        migrations.AlterField(
            model_name="planrevision",
            name="snapshot",
            field=models.JSONField(help_text="The whole plan, unless it has changes.", null=True),
        ),
        migrations.AlterField(
            model_name="planrevision",
            name="undo_to",
            field=models.PositiveIntegerField(
                help_text="The revision before the one that its author would undo next, or 0."
            ),
        ),
        migrations.AddConstraint(
            model_name="planrevision",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("changes__isnull", True), ("snapshot__isnull", False)),
                    models.Q(("changes__isnull", False), ("snapshot__isnull", True)),
                    _connector="OR",
                ),
                name="revision_is_whole_or_changes",
            ),
        ),
        migrations.AddField(
            model_name="quote",
            name="fact",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="memory.fact"
            ),
        ),
        migrations.AddField(
            model_name="quote",
            name="plan",
            field=models.ForeignKey(
                help_text="Set for a warning, which no other plan shares.",
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="routines.plan",
            ),
        ),
    ]
