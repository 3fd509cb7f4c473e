from django.apps import AppConfig


class EventsConfig(AppConfig):
    name = "holistic.events"
    verbose_name = "Events and webhooks"
