from django.apps import AppConfig


class MemoryConfig(AppConfig):
    name = "memory"
    verbose_name = "Companion"

    def ready(self) -> None:
        from memory.chat.response_actions import register_field_tool
        from memory.tools.character import store_character_info

        register_field_tool("store_self_info", store_character_info)
