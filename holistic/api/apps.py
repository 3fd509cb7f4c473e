from importlib import import_module

from django.apps import AppConfig


class ApiConfig(AppConfig):
    name = "holistic.api"
    verbose_name = "API"

    def ready(self) -> None:
        # Importing it registers its extension with drf-spectacular.
        import_module("holistic.api.components")
