from typing import Any

import django.db.models.deletion
from django.db import migrations, models
from django.db.models import Q
from django.utils import timezone

MEDIUM, HIGH = 2, 3


def make_alerts(apps: Any, schema_editor: Any) -> None:
    """A member who was on the home page gets an open alert, and one who was seen a resolved one."""
    rules = apps.get_model("routines", "ReadinessRule").objects.filter(is_active=True, flag=True)
    flagging = set(rules.values_list("seed", "days", "verdict"))
    rows = apps.get_model("routines", "Assessment").objects
    for pk in list(rows.values_list("pk", flat=True)):
        row = rows.select_related("seed", "verdict").get(pk=pk)
        label = row.verdict.label if row.verdict else ""
        is_flagged = (row.seed_id, row.days, label) in flagging
        if label and not (is_flagged or row.error or row.seen_at):
            continue
        readings = apps.get_model("formulas", "Reading").objects.filter(verdict=row.verdict_id or 0)
        notes = readings.filter(Q(fields__isnull=False) | Q(source="unread"))
        key, opened_at = f"{row.seed_id}:{row.days}", row.judged_at or timezone.now()
        row.alert = apps.get_model("alerts", "Alert").objects.create(
            member_id=row.member_id,
            kind="verdict",
            key=key,
            summary=f"{row.seed.name}: {label or 'undecided'}. {row.error}".strip(),
            gravity=HIGH if is_flagged else MEDIUM,
            evidence=[label, row.error, key, *map(str, notes.values_list("document", flat=True))],
            source="assessment",
            source_id=str(pk),
            created_at=opened_at,
            opened_at=opened_at,
            resolved_at=row.seen_at,
            resolved_by=row.seen_by,
            needs_email=False,
        )
        row.save(update_fields=["alert"])
    if schema_editor.connection.vendor == "postgresql":
        # The table can't be altered while checks of its new keys are waiting.
        schema_editor.execute("SET CONSTRAINTS ALL IMMEDIATE")


class Migration(migrations.Migration):
    dependencies = [("alerts", "0001_initial"), ("routines", "0012_activity_details")]

    operations = [
        migrations.AddField(
            model_name="assessment",
            name="alert",
            field=models.OneToOneField(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="alerts.alert",
            ),
        ),
        migrations.RunPython(make_alerts, migrations.RunPython.noop),
        migrations.RemoveField(model_name="assessment", name="seen_at"),
        migrations.RemoveField(model_name="assessment", name="seen_by"),
        migrations.AlterField(
            model_name="readinessrule",
            name="flag",
            field=models.BooleanField(default=True, help_text="Raise an alert for staff."),
        ),
    ]
