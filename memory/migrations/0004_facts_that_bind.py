from typing import Any

from django.db import migrations, models


def protect_existing(apps: Any, schema_editor: Any) -> None:
    """Who stored a fact was not recorded. One that came from no message is taken for staff's."""
    apps.get_model("memory", "Fact").objects.filter(source=None).update(set_by_staff=True)


class Migration(migrations.Migration):
    dependencies = [
        ("memory", "0003_mask_forgotten_facts"),
    ]

    operations = [
        migrations.AddField(
            model_name="fact",
            name="is_health_matter",
            field=models.BooleanField(
                default=False, editable=False, help_text="A model said so, and it binds plans."
            ),
        ),
        migrations.AddField(
            model_name="fact",
            name="set_by_staff",
            field=models.BooleanField(
                default=False,
                editable=False,
                help_text="If it binds plans, only staff may remove it.",
            ),
        ),
        migrations.RunPython(protect_existing, migrations.RunPython.noop),
    ]
