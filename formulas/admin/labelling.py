from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.html import escape
from django.utils.text import Truncator
from unfold import widgets

from formulas.admin.pages import PartAdmin, form_page, page_url, posted, require
from formulas.labels import label_document
from formulas.language import Formula, SeedField
from formulas.models import Reading
from holistic.accounts.actors import Actor

# No seed's field can have this name, since those start with a letter.
RELEVANT = "_relevant"


class LabelForm(forms.Form):
    def __init__(self, formula: Formula, **options: Any) -> None:
        super().__init__(**options)
        self.fields[RELEVANT] = forms.BooleanField(
            label="Relevant",
            required=False,
            widget=widgets.UnfoldBooleanSwitchWidget,
            help_text="Turn this off if the document says nothing about the fields below.",
        )
        self.fields.update({field.name: _input(field) for field in formula.fields})
        for field in formula.fields:
            self.fields[field.name].required = field.type == "enum" and RELEVANT in self.data


def _input(field: SeedField) -> forms.Field:
    shared: dict[str, Any] = {"label": field.name, "help_text": escape(field.description)}
    if field.type == "bool":
        return forms.BooleanField(widget=widgets.UnfoldBooleanSwitchWidget, **shared)
    if field.type == "enum":
        meanings = [(v, f"{v}: {text}" if text else v) for v, text in field.values.items()]
        select = widgets.UnfoldAdminSelectWidget
        return forms.ChoiceField(choices=[("", "-"), *meanings], widget=select, **shared)
    return forms.CharField(widget=widgets.UnfoldAdminTextInputWidget, **shared)


@admin.register(Reading)
class LabellingAdmin(PartAdmin):
    """The list is the queue. A page labels any reading, so it also corrects the model."""

    list_display = ["document", "opening", "reason", "run"]
    search_fields = ["verdict__subject"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Reading]:
        related = ["document", "verdict__run__version__seed", "verdict__run__dataset"]
        return Reading.objects.to_label().select_related(*related).order_by("-verdict", "pk")

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        return lookup == "verdict__run" or super().lookup_allowed(lookup, value, request)

    @admin.display(description="Text")
    def opening(self, reading: Reading) -> str:
        return Truncator(reading.document.text).chars(120)

    def run(self, reading: Reading) -> str:
        return str(reading.verdict.run)

    def change_view(
        self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        require(request, "add_label" if request.method == "POST" else "view_reading")
        reading = get_object_or_404(Reading, pk=object_id if object_id.isdecimal() else 0)
        verdict, document = reading.verdict, reading.document
        version = verdict.run.version

        def save(data: dict[str, Any]) -> str:
            fields = data if data.pop(RELEVANT) else None
            actor = Actor.staff(request)
            label_document(actor=actor, version=version, document=document, fields=fields)
            verdict.refresh_from_db()
            messages.success(request, f"Labelled. {verdict}.")
            following = verdict.readings.to_label().order_by("pk").first()
            return page_url(following or verdict)

        relevant = reading.fields is not None or reading.source == Reading.Source.UNREAD
        initial = {RELEVANT: relevant, **(reading.fields or {})}
        form = LabelForm(version.formula, **posted(request), initial=initial)
        page = {"title": f"Label {document}", "lead": reading.reason, "submit": "Save the label"}
        return form_page(self, request, form, save, document=document, **page)
