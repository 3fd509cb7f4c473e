from django.urls import path

from holistic.alerts.api import AlertList, AlertView, ResolveView

urlpatterns = [
    path("alerts", AlertList.as_view()),
    path("alerts/<int:pk>", AlertView.as_view()),
    path("alerts/<int:pk>/resolve", ResolveView.as_view()),
]
