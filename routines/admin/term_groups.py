from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.utils.text import Truncator

from holistic.accounts.actors import Actor
from holistic.staff.pages import EditAdmin
from routines.admin.phrase_lists import PhraseListField
from routines.constraints import NOTICE
from routines.models import TermGroup
from routines.plans.recheck_constraints import request_recheck


class TermGroupForm(forms.ModelForm[TermGroup]):
    named_by = PhraseListField(
        required=False,
        help_text="A constraint uses this group when it mentions the name or one of these.",
    )
    terms = PhraseListField(
        rows=8,
        help_text="Words that break it. Plurals and -ing forms match; “no X” and “X-free” don't.",
    )
    exceptions = PhraseListField(
        rows=6,
        required=False,
        help_text="Harmless phrases that hold a term. A final * stands for the next word or two.",
    )
    tags = PhraseListField(
        label="Activity tags",
        required=False,
        rows=1,
        help_text="Catalogue activities with any of these tags are left out.",
    )


@admin.register(TermGroup)
class TermGroupAdmin(EditAdmin):
    form = TermGroupForm
    list_display = ["name", "constraints", "breaking_words", "is_active"]
    list_filter = ["is_active"]
    search_fields = ["name", "named_by", "terms"]
    fieldsets = [
        (
            None,
            {
                "description": NOTICE,
                "fields": ["name", "named_by", "terms", "exceptions", "tags", "is_active"],
            },
        )
    ]

    def save_model(self, request: HttpRequest, obj: TermGroup, form: Any, change: bool) -> None:
        obj.save()
        request_recheck(actor=Actor.staff(request))

    def delete_model(self, request: HttpRequest, obj: TermGroup) -> None:
        self.delete_queryset(request, TermGroup.objects.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: Any) -> None:
        queryset.delete()
        request_recheck(actor=Actor.staff(request))

    @admin.display(description="Named by")
    def constraints(self, group: TermGroup) -> str:
        return Truncator(", ".join(group.named_by)).chars(60)

    @admin.display(description="Terms")
    def breaking_words(self, group: TermGroup) -> str:
        return Truncator(", ".join(group.terms)).chars(70)
