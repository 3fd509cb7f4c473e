from django import forms
from django.contrib import admin
from django.utils.text import Truncator
from unfold.admin import ModelAdmin

from routines.admin.phrase_lists import PhraseListField
from routines.models import TermGroup

NOTICE = (
    "This is a word check and not medical advice. It finds only the words listed here, "
    "and knows nothing of hidden ingredients or of what is safe for one person."
)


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
class TermGroupAdmin(ModelAdmin):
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

    @admin.display(description="Named by")
    def constraints(self, group: TermGroup) -> str:
        return Truncator(", ".join(group.named_by)).chars(60)

    @admin.display(description="Terms")
    def breaking_words(self, group: TermGroup) -> str:
        return Truncator(", ".join(group.terms)).chars(70)
