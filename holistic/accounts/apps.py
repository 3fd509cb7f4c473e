from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "holistic.accounts"
    verbose_name = "People"
