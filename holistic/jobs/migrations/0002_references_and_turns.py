import django.core.serializers.json
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial")]

    operations = [
        migrations.RenameField("job", "result", "reference"),
        migrations.AlterField(
            "job",
            "reference",
            models.JSONField(
                blank=True,
                encoder=django.core.serializers.json.DjangoJSONEncoder,
                help_text="Where to find what the job made or, if it is kept nowhere else, the result.",
                null=True,
            ),
        ),
        migrations.AddField(
            "job",
            "waiting_since",
            models.DateTimeField(
                default=django.utils.timezone.now,
                help_text="When it was due or, if later, its member was last served.",
            ),
        ),
        migrations.RemoveIndex("job", "job_next_in_queue"),
        migrations.AddIndex(
            "job",
            models.Index(fields=["status", "queue", "waiting_since"], name="job_next_in_queue"),
        ),
        migrations.AddField(
            "uploadchunk", "created_at", models.DateTimeField(default=django.utils.timezone.now)
        ),
        migrations.AlterField(
            "uploadchunk",
            "job",
            models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="chunks",
                to="jobs.job",
            ),
        ),
    ]
