import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0002_alert_emails"),
    ]

    operations = [
        migrations.CreateModel(
            name="Alert",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("crisis", "Crisis"),
                            ("constraint", "Constraint"),
                            ("verdict", "Verdict"),
                            ("clash", "Clash"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "key",
                    models.CharField(
                        help_text="Names the cause, which has one alert.", max_length=200
                    ),
                ),
                ("summary", models.TextField()),
                (
                    "gravity",
                    models.PositiveSmallIntegerField(
                        choices=[(1, "Low"), (2, "Medium"), (3, "High"), (4, "Urgent")]
                    ),
                ),
                ("evidence", models.JSONField(default=list, help_text="Ids of what it rests on.")),
                (
                    "source",
                    models.CharField(
                        blank=True, help_text="The kind of row to quote.", max_length=40
                    ),
                ),
                ("source_id", models.CharField(blank=True, max_length=100)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "opened_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="When it last opened."
                    ),
                ),
                ("resolved_at", models.DateTimeField(blank=True, null=True)),
                (
                    "resolved_by",
                    models.CharField(
                        blank=True, help_text="Empty if its cause went away.", max_length=255
                    ),
                ),
                (
                    "revision",
                    models.PositiveIntegerField(
                        default=1, help_text="It rises when things get worse."
                    ),
                ),
                ("needs_email", models.BooleanField(default=True)),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="alerts",
                        to="accounts.member",
                    ),
                ),
            ],
            options={
                "default_permissions": ["view", "change"],
                "indexes": [
                    models.Index(
                        condition=models.Q(("resolved_at", None)),
                        fields=["-gravity", "opened_at"],
                        name="open_alerts",
                    )
                ],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("member", "kind", "key"), name="one_alert_per_cause"
                    )
                ],
            },
        ),
    ]
