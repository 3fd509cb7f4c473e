from django.apps import AppConfig


class InboxConfig(AppConfig):
    name = "holistic.inbox"
    verbose_name = "Messages"
