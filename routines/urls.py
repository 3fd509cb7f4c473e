from routines.api import (
    blocks,
    calendars,
    constraints,
    feeds,
    plan_import,
    plans,
    profiles,
    readiness,
    revisions,
    sleep,
    tasks,
)

urlpatterns = [
    *plan_import.urlpatterns,
    *sleep.urlpatterns,
    *calendars.urlpatterns,
    *feeds.urlpatterns,
    *plans.urlpatterns,
    *revisions.urlpatterns,
    *blocks.urlpatterns,
    *tasks.urlpatterns,
    *profiles.urlpatterns,
    *constraints.urlpatterns,
    *readiness.urlpatterns,
]
