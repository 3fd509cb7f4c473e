from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("routines", "0018_fitting"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="activity",
            name="tags",
        ),
    ]
