from django.apps import AppConfig
from django.db.models.signals import post_migrate


class SafetyConfig(AppConfig):
    name = "holistic.safety"
    verbose_name = "Safety"

    def ready(self) -> None:
        from holistic.alerts.raising import on_resolve
        from holistic.safety.referrals import close_referrals
        from holistic.safety.shipped import load_shipped

        on_resolve(close_referrals)
        post_migrate.connect(load_shipped, sender=self)
