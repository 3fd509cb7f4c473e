from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.utils.text import Truncator

from holistic.accounts.actors import Actor
from holistic.staff.pages import EditAdmin
from routines.admin.phrase_lists import PhraseListField
from routines.common.choices import TermKind
from routines.constraints.limits import EVERY_FOOD, STRAINS, Limits, Strain
from routines.constraints.queries import current_table
from routines.constraints.table import Phrases
from routines.models import Term
from routines.plans.recheck_constraints import request_recheck

LONGEST_PHRASE = 80


class TermForm(forms.ModelForm[Term]):
    other_names = PhraseListField(
        rows=4, required=False, help_text="In any language. English plurals need no entry."
    )
    counts_as = PhraseListField(
        rows=1,
        required=False,
        help_text="For a food, its families and ingredients. For a movement, its strains.",
    )
    avoid_foods = PhraseListField(
        label="Foods to avoid", rows=1, required=False, help_text="Foods or families in this table."
    )
    avoid_strains = PhraseListField(
        label="Strains to avoid",
        rows=1,
        required=False,
        help_text=f"Movements in this table, or any of: {', '.join(Strain)}.",
    )

    def clean_name(self) -> str:
        name = " ".join(self.cleaned_data["name"].lower().split())
        if self.instance.pk and name != self.instance.name:
            # Other terms and members' limits may still use the old name.
            self._old_name = self.instance.name
        return name

    def clean(self) -> None:
        """A misspelt name would rule out nothing, so it is refused."""
        super().clean()
        data, table = self.cleaned_data, current_table()
        if old := getattr(self, "_old_name", None):
            data["other_names"] = list(dict.fromkeys([*data.get("other_names", ()), old]))
        if any(len(name) > LONGEST_PHRASE for name in data.get("other_names", ())):
            self.add_error("other_names", f"A name may have {LONGEST_PHRASE} characters.")
        own = {data.get("name", "")}
        is_food = data.get("kind") == TermKind.FOOD
        self._refuse_unknown("avoid_foods", table.foods, own | {EVERY_FOOD})
        self._refuse_unknown("avoid_strains", table.movements, own | STRAINS)
        if is_food:
            self._refuse_unknown("counts_as", table.foods, own)
        else:
            self._refuse_unknown("counts_as", table.movements, own | STRAINS)

    def _refuse_unknown(self, field: str, known: Phrases, others: set[str]) -> None:
        names = self.cleaned_data.get(field, ())
        if unknown := [name for name in names if name not in others and not known.named(name)]:
            self.add_error(field, f"Not in the table: {', '.join(unknown)}. Add it first.")


@admin.register(Term)
class TermAdmin(EditAdmin):
    form = TermForm
    list_display = ["name", "kind", "names", "belongs_to", "limits"]
    list_filter = ["kind", "needs_review"]
    search_fields = ["name", "other_names", "counts_as"]
    fieldsets = [
        (None, {"fields": ["name", "kind", "other_names", "counts_as", "note"]}),
        (
            "Limits of a constraint that names it",
            {
                "description": "A food rules itself out as well. A condition never allows more "
                "than light exercise. Harmless words are those that a model may use freely.",
                "fields": ["avoid_foods", "max_effort", "avoid_strains", "needs_review"],
            },
        ),
    ]

    def save_model(self, request: HttpRequest, obj: Term, form: Any, change: bool) -> None:
        obj.save()
        request_recheck(actor=Actor.staff(request))

    def delete_model(self, request: HttpRequest, obj: Term) -> None:
        self.delete_queryset(request, Term.objects.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: Any) -> None:
        queryset.delete()
        request_recheck(actor=Actor.staff(request))

    @admin.display(description="Other names")
    def names(self, term: Term) -> str:
        return Truncator(", ".join(term.other_names)).chars(50)

    @admin.display(description="Counts as")
    def belongs_to(self, term: Term) -> str:
        return Truncator(", ".join(term.counts_as)).chars(40)

    def limits(self, term: Term) -> str:
        limits = Limits.from_data(vars(term))
        return Truncator(str(limits) if limits else "").chars(60)
