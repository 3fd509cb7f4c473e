from django.apps.registry import Apps
from django.db import migrations, models


def drop_unencrypted_answers(apps: Apps, schema_editor: object) -> None:
    """They can't be encrypted here, because that takes two secrets which only the caller has.

    The row stays, with a fingerprint that no request has, so a repeat is refused and not run again.
    """
    records = apps.get_model("api", "IdempotencyRecord").objects.filter(job=None)
    bodies = records.values_list("pk", "body").iterator()
    for pk in [pk for pk, body in bodies if not isinstance(body, str)]:
        records.filter(pk=pk).update(fingerprint="", body=None)


class Migration(migrations.Migration):
    dependencies = [("api", "0001_initial")]

    operations = [
        migrations.AlterField(
            model_name="idempotencyrecord",
            name="body",
            field=models.JSONField(
                help_text="Encrypted. Null when the answer is a job.", null=True
            ),
        ),
        migrations.RunPython(drop_unencrypted_answers, migrations.RunPython.noop),
    ]
