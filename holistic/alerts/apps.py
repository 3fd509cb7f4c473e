from django.apps import AppConfig


class AlertsConfig(AppConfig):
    name = "holistic.alerts"
    verbose_name = "Alerts"
