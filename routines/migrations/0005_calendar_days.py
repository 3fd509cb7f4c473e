import uuid

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0001_initial"),
        ("routines", "0004_jobs_point_to_revisions"),
    ]

    operations = [
        migrations.RenameField("calendarevent", "id", "row_id"),
        migrations.CreateModel(
            name="Calendar",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "imports",
                    models.PositiveIntegerField(default=0, help_text="How many have taken effect."),
                ),
                (
                    "version",
                    models.PositiveIntegerField(
                        default=0,
                        help_text="It rises with each import, and when a series is deleted.",
                    ),
                ),
                ("tidy_at", models.DateTimeField(blank=True, db_index=True, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="CalendarDay",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("date", models.DateField()),
                ("repeats", models.JSONField()),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="calendarevent",
            name="one_event_per_uid",
        ),
        migrations.RemoveIndex(
            model_name="calendarevent",
            name="routines_ca_member__47eb89_idx",
        ),
        migrations.AddField(
            model_name="calendarevent",
            name="added_in",
            field=models.PositiveIntegerField(default=0, editable=False),
        ),
        migrations.AddField(
            model_name="calendarevent",
            name="id",
            field=models.UUIDField(
                default=uuid.uuid4,
                editable=False,
                help_text="It outlasts an import's changes.",
            ),
        ),
        migrations.AddField(
            model_name="calendarevent",
            name="kind",
            field=models.CharField(
                choices=[("short", "Short"), ("long", "Long"), ("series", "Series")],
                default="long",
                editable=False,
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="calendarevent",
            name="removed_in",
            field=models.PositiveIntegerField(editable=False, null=True),
        ),
        migrations.AddIndex(
            model_name="calendarevent",
            index=models.Index(fields=["member", "kind", "ends_at"], name="events_by_end"),
        ),
        migrations.AddIndex(
            model_name="calendarevent",
            index=models.Index(fields=["member", "id"], name="events_by_id"),
        ),
        migrations.AddConstraint(
            model_name="calendarevent",
            constraint=models.UniqueConstraint(
                fields=("member", "uid", "added_in"), name="one_event_per_uid_and_import"
            ),
        ),
        migrations.AddField(
            model_name="calendar",
            name="member",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="calendar",
                to="accounts.member",
            ),
        ),
        migrations.AddField(
            model_name="calendarday",
            name="member",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="calendar_days",
                to="accounts.member",
            ),
        ),
        migrations.AddConstraint(
            model_name="calendarday",
            constraint=models.UniqueConstraint(fields=("member", "date"), name="one_calendar_day"),
        ),
    ]
