from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from holistic.staff.pages import EditAdmin
from routines.catalog.archetypes import retag_archetype
from routines.models import Archetype


@admin.register(Archetype)
class ArchetypeAdmin(EditAdmin):
    list_display = ["name", "focus", "is_default"]
    search_fields = ["name"]

    def save_model(self, request: HttpRequest, obj: Archetype, form: Any, change: bool) -> None:
        obj.save()
        if change and "name" in form.changed_data:
            retag_archetype(old=form.initial["name"], new=obj.name)
