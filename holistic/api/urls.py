from django.urls import path
from drf_spectacular.renderers import OpenApiJsonRenderer, OpenApiJsonRenderer2, OpenApiYamlRenderer
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerView

from holistic.api.job_views import CancelJobView, JobList, JobView
from holistic.api.members import ExportView, MemberView
from holistic.api.roster import MemberList, RosterImportView
from holistic.api.tokens import KeyView, TokensView
from holistic.api.usage import UsageView

_FORMATS = [OpenApiJsonRenderer, OpenApiJsonRenderer2, OpenApiYamlRenderer]

urlpatterns = [
    path("schema", SpectacularAPIView.as_view(renderer_classes=_FORMATS), name="schema"),
    path("docs", SpectacularSwaggerView.as_view(url_name="schema"), name="docs"),
    path("users", MemberList.as_view()),
    path("users/import", RosterImportView.as_view()),
    path("user/<str:user_id>", MemberView.as_view()),
    path("user/<str:user_id>/export", ExportView.as_view()),
    path("user/<str:user_id>/tokens", TokensView.as_view()),
    path("keys/<int:pk>", KeyView.as_view()),
    path("usage", UsageView.as_view()),
    path("jobs", JobList.as_view()),
    path("jobs/<uuid:pk>", JobView.as_view()),
    path("jobs/<uuid:pk>/cancel", CancelJobView.as_view()),
]
