from routines.api import blocks, plans, profiles, revisions, tasks

urlpatterns = [
    *plans.urlpatterns,
    *revisions.urlpatterns,
    *blocks.urlpatterns,
    *tasks.urlpatterns,
    *profiles.urlpatterns,
]
