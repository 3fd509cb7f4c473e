import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0001_initial"),
        ("routines", "0006_sort_calendar_events"),
    ]

    operations = [
        migrations.CreateModel(
            name="SleepImport",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("writing", "Writing"),
                            ("done", "Done"),
                            ("abandoned", "Abandoned"),
                        ],
                        default="writing",
                        max_length=10,
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.RemoveConstraint(
            model_name="sleep",
            name="one_sleep_per_start",
        ),
        migrations.AddField(
            model_name="sleep",
            name="replaces",
            field=models.UUIDField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="sleepimport",
            name="member",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="sleep_imports",
                to="accounts.member",
            ),
        ),
        migrations.AddField(
            model_name="sleep",
            name="added_by",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="routines.sleepimport",
            ),
        ),
        migrations.AddField(
            model_name="sleep",
            name="removed_by",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="routines.sleepimport",
            ),
        ),
        migrations.AddIndex(
            model_name="sleep",
            index=models.Index(
                fields=["member", "starts_at"], name="routines_sl_member__b16370_idx"
            ),
        ),
        migrations.AddConstraint(
            model_name="sleep",
            constraint=models.UniqueConstraint(
                condition=models.Q(("added_by", None), ("removed_by", None)),
                fields=("member", "starts_at"),
                name="one_sleep_per_start",
            ),
        ),
        migrations.AddConstraint(
            model_name="sleep",
            constraint=models.UniqueConstraint(
                condition=models.Q(("replaces__isnull", False)),
                fields=("replaces",),
                name="one_replacement_per_sleep",
            ),
        ),
    ]
