from routines.api import (
    blocks,
    calendars,
    constraints,
    feeds,
    older_plans,
    plans,
    profiles,
    readiness,
    revisions,
    sleep,
    tasks,
)

urlpatterns = [
    *older_plans.urlpatterns,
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
