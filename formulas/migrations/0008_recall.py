from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("formulas", "0007_drafts_and_labels"),
    ]

    operations = [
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
    ]
