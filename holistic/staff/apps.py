from django.apps import AppConfig
from django.contrib.admin import apps as admin_apps
from django.db.models.signals import post_migrate


class StaffConfig(AppConfig):
    name = "holistic.staff"
    default = True

    def ready(self) -> None:
        from holistic.staff.roles import grant_roles

        post_migrate.connect(grant_roles)


class StaffAdminConfig(admin_apps.AdminConfig):
    default = False
    default_site = "holistic.staff.site.StaffSite"
