from django.contrib import admin

from holistic.llm.models import ModelCall
from holistic.staff.pages import ReadOnlyAdmin


@admin.register(ModelCall)
class ModelCallAdmin(ReadOnlyAdmin):
    list_display = [
        "created_at",
        "purpose",
        "outcome",
        "model",
        "input_tokens",
        "output_tokens",
        "seconds",
        "member",
    ]
    list_filter = ["outcome", "purpose"]
    list_select_related = ["member"]
    search_fields = ["purpose", "member__user_id"]
    ordering = ["-created_at"]
    show_full_result_count = False
