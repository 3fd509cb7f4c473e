from django.urls import path

from holistic.events.api import EventList, WebhookList, WebhookView

urlpatterns = [
    path("events", EventList.as_view()),
    path("webhooks", WebhookList.as_view()),
    path("webhooks/<int:pk>", WebhookView.as_view()),
]
