import re
from typing import Any

from django.db import migrations, models
from django.utils import timezone

AWAY = re.compile(
    r"\b(away|busy|unavailable|ooo|out of (the )?office|out of town|conference|offsite|hospital"
    r"|surgery|flight|travel|shift|abwesend|absente?|ausente|assente|afwezig)\b",
    re.IGNORECASE,
)


def free_whole_days(apps: Any, schema_editor: Any) -> None:
    """Whether a file called a day busy or said nothing was not kept, so the title decides."""
    events = apps.get_model("routines", "CalendarEvent").objects
    for pk in list(events.filter(is_all_day=True, is_busy=True).values_list("pk", flat=True)):
        event = events.get(pk=pk)
        if not AWAY.search(event.summary):
            parts = [
                part.replace("\nTRANSP:OPAQUE", "\nTRANSP:TRANSPARENT")
                if "\nDTSTART;VALUE=DATE:" in part
                else part
                for part in event.recurrence.split("\nBEGIN:VEVENT")
            ]
            events.filter(pk=pk).update(is_busy=False, recurrence="\nBEGIN:VEVENT".join(parts))


def drop_stored_days(apps: Any, schema_editor: Any) -> None:
    """A job stores them again, in the form that the code then has."""
    apps.get_model("routines", "CalendarDay").objects.all().delete()
    apps.get_model("routines", "Calendar").objects.update(tidy_at=timezone.now())


class Migration(migrations.Migration):
    dependencies = [("routines", "0013_verdict_alerts")]

    operations = [
        migrations.RemoveIndex(model_name="calendarevent", name="events_by_end"),
        migrations.RenameField(model_name="calendarevent", old_name="kind", new_name="shape"),
        migrations.AddIndex(
            model_name="calendarevent",
            index=models.Index(fields=["member", "shape", "ends_at"], name="events_by_end"),
        ),
        migrations.AddField(
            model_name="calendarevent",
            name="chosen_kind",
            field=models.CharField(
                blank=True,
                choices=[
                    ("work", "Work"),
                    ("meal", "Meal"),
                    ("exercise", "Exercise"),
                    ("travel", "Travel"),
                    ("other", "Other"),
                ],
                help_text="When it is empty, the kind is guessed from the summary.",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="calendarevent",
            name="chosen_busy",
            field=models.BooleanField(
                blank=True, help_text="A person's word, which overrules the calendar's.", null=True
            ),
        ),
        migrations.RunPython(free_whole_days, migrations.RunPython.noop),
        migrations.RunPython(drop_stored_days, drop_stored_days),
    ]
