from datetime import timedelta
from typing import Any

from django.db import migrations
from django.db.models import F
from django.utils import timezone


def sort_events(apps: Any, schema_editor: Any) -> None:
    """No series is expanded here, so no event can stop the upgrade. A job stores their days."""
    events = apps.get_model("routines", "CalendarEvent").objects
    events.update(id=F("row_id"))
    events.exclude(recurrence="").update(kind="series")
    # An event that ends in the year 9999 has no time a week later, so the end is moved back.
    single = events.filter(recurrence="")
    single.filter(starts_at__gt=F("ends_at") - timedelta(days=7)).update(kind="short")
    calendar = apps.get_model("routines", "Calendar")
    members = events.filter(kind="series").values_list("member", flat=True).distinct()
    calendar.objects.bulk_create(calendar(member_id=pk, tidy_at=timezone.now()) for pk in members)


class Migration(migrations.Migration):
    dependencies = [("routines", "0005_calendar_days")]

    operations = [migrations.RunPython(sort_events, migrations.RunPython.noop)]
