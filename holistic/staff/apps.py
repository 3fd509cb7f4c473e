from django.apps import AppConfig
from django.db.models.signals import post_migrate


class StaffConfig(AppConfig):
    name = "holistic.staff"

    def ready(self) -> None:
        from holistic.staff.roles import grant_roles

        post_migrate.connect(grant_roles)
