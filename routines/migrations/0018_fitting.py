from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("routines", "0017_subscribed_calendars"),
    ]

    operations = [
        migrations.AddField(
            model_name="plan",
            name="asked_preferences",
            field=models.JSONField(help_text="The keys that the request gave.", null=True),
        ),
        migrations.AddField(
            model_name="plan",
            name="fit_warnings",
            field=models.JSONField(
                default=list, help_text="What the last fitting could not solve."
            ),
        ),
        migrations.AddField(
            model_name="plan",
            name="waking",
            field=models.JSONField(help_text="From waking to bed.", null=True),
        ),
    ]
