from routines.catalog.entries import Entry
from routines.models.activities import Activity


def active_activities() -> list[Entry]:
    return [activity.as_entry() for activity in Activity.objects.filter(is_active=True)]
