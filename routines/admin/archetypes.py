from django.contrib import admin
from unfold.admin import ModelAdmin

from routines.models import Archetype


@admin.register(Archetype)
class ArchetypeAdmin(ModelAdmin):
    list_display = ["name", "focus", "is_default"]
    search_fields = ["name"]
