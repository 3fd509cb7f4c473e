from django.apps import AppConfig


class ApiConfig(AppConfig):
    name = "holistic.api"
    verbose_name = "API"
