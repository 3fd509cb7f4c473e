from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("formulas", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="run",
            name="readers",
            field=models.JSONField(
                default=list,
                editable=False,
                help_text="A digest of each model and prompt that it used.",
            ),
        ),
    ]
