from django.apps import AppConfig


class LlmConfig(AppConfig):
    name = "holistic.llm"
    verbose_name = "Model"
