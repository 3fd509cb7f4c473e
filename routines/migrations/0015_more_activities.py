from django.db import migrations

from routines.catalog.shipped import load_activities_v2


class Migration(migrations.Migration):
    dependencies = [("routines", "0014_event_kinds_and_subscriptions")]
    operations = [migrations.RunPython(load_activities_v2, migrations.RunPython.noop)]
