from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView

from holistic.api import problems
from holistic.member_page.views import member_page
from holistic.metrics.views import metrics
from holistic.web.health import healthz

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("healthz", healthz),
    path("metrics", metrics),
    path("me/", member_page, name="member_page"),
    path("admin/", admin.site.urls),
    path("api/", include("holistic.api.urls")),
    path("api/", include("holistic.alerts.urls")),
    path("api/", include("holistic.events.urls")),
    path("api/", include("holistic.safety.urls")),
    path("api/", include("holistic.inbox.urls")),
    path("api/", include("routines.urls")),
    path("api/", include("formulas.urls")),
    path("api/", include("memory.urls")),
]

handler400 = problems.bad_request
handler404 = problems.not_found
handler500 = problems.server_error
