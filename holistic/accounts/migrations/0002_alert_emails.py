from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="user",
            name="gets_alert_emails",
            field=models.BooleanField(
                default=True,
                help_text="It needs an email address, and a role that can resolve alerts.",
                verbose_name="email them about alerts",
            ),
        ),
    ]
