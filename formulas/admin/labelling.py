from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import Truncator

from formulas.admin.access import may_label, readable
from formulas.admin.pages import PartAdmin, bound, form_page, page_url, require
from formulas.admin.seed_display import title_of
from formulas.language import Formula, SeedField
from formulas.models import Document, Label, Reading, SeedVersion, Verdict
from formulas.runs.evidence import highlighted
from formulas.runs.known_labels import Labeller
from formulas.runs.staff_labels import label_document
from formulas.seeds.plain_english import value_in_words
from holistic.accounts.actors import Actor
from holistic.errors import Conflict

NOT_RELEVANT = "not_relevant"
ONE_RUN = "verdict__run"


class LabelForm(forms.Form):
    # A seed's field may have the same name as one of the page's own inputs.
    prefix = "field"

    def __init__(self, formula: Formula, **options: Any) -> None:
        super().__init__(**options)
        if NOT_RELEVANT not in self.data:
            self.fields.update({field.name: _input(field) for field in formula.fields})


def _input(field: SeedField) -> forms.Field:
    shared: dict[str, Any] = {"label": title_of(field.name), "help_text": field.description}
    if field.type == "bool":
        choices = [("True", "Yes"), ("False", "No")]
        return forms.ChoiceField(choices=choices, initial=False, widget=forms.RadioSelect, **shared)
    if field.type == "enum":
        meanings = [(v, f"{v}: {text}" if text else v) for v, text in field.values.items()]
        return forms.ChoiceField(choices=meanings, widget=forms.RadioSelect, **shared)
    return forms.CharField(required=False, **shared)


def _following(queue: QuerySet[Reading], reading: Reading) -> Reading | None:
    """Find the next document in the queue, returning to the start after the last."""
    others = queue.exclude(pk=reading.pk).order_by("verdict", "pk")
    later = Q(verdict__gt=reading.verdict_id) | Q(verdict=reading.verdict_id, pk__gt=reading.pk)
    return others.filter(later).first() or others.first()


def _said(label: Label) -> str:
    given = [(name, value) for name, value in sorted(label.fields.items()) if value is not None]
    words = ", ".join(f"{title_of(name)} {value_in_words(value)}" for name, value in given)
    return words if label.relevant else "not relevant"


def _announce(request: HttpRequest, verdict: Verdict | None) -> None:
    if verdict is None:
        messages.success(request, "Labelled. The label counts in this seed's runs on the dataset.")
        return
    verdict.refresh_from_db()
    words = f"is now {verdict.label}" if verdict.label else "is still undecided"
    said = 'Labelled. <a class="underline" href="{}">{} {}</a>.'
    messages.success(request, format_html(said, page_url(verdict), verdict.subject, words))


@admin.register(Reading)
class LabellingAdmin(PartAdmin):
    """The list is the queue. A page labels any reading, so it also corrects the model."""

    list_display = ["document", "opening", "reason", "run"]
    list_before_template = "formulas/parts/queue_tools.html"
    search_fields = ["verdict__subject"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Reading]:
        """One label serves every run of a seed, so a document is listed once for each seed."""
        queue = Reading.objects.to_label()
        later = queue.filter(
            document=OuterRef("document"),
            verdict__run__version__seed=OuterRef("verdict__run__version__seed"),
            pk__gt=OuterRef("pk"),
        )
        related = ["document", "verdict__run__version__seed", "verdict__run__dataset"]
        once = queue if ONE_RUN in request.GET else queue.filter(~Exists(later))
        listed = readable(request, once).select_related(*related)
        return listed.order_by("-verdict__run", "verdict", "pk")

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        return lookup == ONE_RUN or super().lookup_allowed(lookup, value, request)

    @admin.display(description="Text")
    def opening(self, reading: Reading) -> str:
        return Truncator(reading.document.text).chars(120)

    def run(self, reading: Reading) -> str:
        return str(reading.verdict.run)

    def change_view(
        self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        require(request, "view_reading")
        readings = readable(request, Reading.objects.all())
        reading = get_object_or_404(readings, pk=object_id if object_id.isdecimal() else 0)
        return _label_page(request, reading.verdict.run.version, reading, reading.verdict)


def label_any_document(request: HttpRequest, pk: int) -> HttpResponse:
    """For `?version=`, or else the version that last ran on the dataset, or the newest."""
    document = get_object_or_404(
        readable(request, Document.objects.all()), pk=pk, dataset__is_ready=True
    )
    asked, last_run = request.GET.get("version", ""), document.dataset.runs.order_by("pk").last()
    versions = SeedVersion.objects.select_related("seed").order_by("-seed", "-number")
    if asked.isdecimal():
        version = get_object_or_404(versions, pk=asked)
    else:
        version = last_run.version if last_run else get_object_or_404(versions[:1])
    verdicts = Verdict.objects.filter(
        run__version=version, run__dataset=document.dataset, subject=document.subject
    )
    verdict = verdicts.order_by("run").last()
    reading = verdict.readings.filter(document=document).first() if verdict else None
    reading = reading or Reading(document=document, source=Reading.Source.UNREAD)
    choices = versions.only("number", "seed__name")
    return _label_page(request, version, reading, verdict, versions=choices)


def _label_page(
    request: HttpRequest,
    version: SeedVersion,
    reading: Reading,
    verdict: Verdict | None,
    **more: Any,
) -> HttpResponse:
    """The reading is unsaved, and there may be no verdict, if no run has read the document."""
    document = reading.document
    dataset = document.dataset
    if request.method == "POST" and not may_label(request, dataset):
        raise PermissionDenied
    run = verdict.run_id if verdict else 0
    queue = readable(request, Reading.objects.to_label().filter(verdict__run=run))
    queued = queue.filter(pk=reading.pk).exists()
    label = document.labels.filter(seed=version.seed_id).first()
    seen = label.updated_at.isoformat() if label else ""

    def save(data: dict[str, Any]) -> str:
        if label and request.POST.get("seen", seen) != seen:
            raise Conflict(
                f"{label.author} labelled this while the page was open: {_said(label)}. "
                "Nothing was saved. Save again to replace their label with yours."
            )
        fields = None if NOT_RELEVANT in request.POST else data
        label_document(
            actor=Actor.staff(request), version=version, document=document, fields=fields
        )
        _announce(request, verdict)
        following = _following(queue, reading) if queued else None
        if dataset.member_id and not following:
            return reverse("admin:member", args=[dataset.member_id])
        return page_url(following or verdict or document)

    labelled = Labeller(version, None, has_model=True).read({}, label)
    answers = reading.fields or (labelled.fields if labelled else None) or {}
    known = {name: value for name, value in answers.items() if value is not None}
    if labelled and reading.source == Reading.Source.UNREAD:
        # A question that the label never answered must not start at "No".
        known |= dict.fromkeys({f.name for f in version.formula.fields} - labelled.covers, "")
    return form_page(
        request,
        LabelForm(version.formula, **bound(request), initial=known),
        save,
        title=f"Label {document}",
        template="label",
        seen=seen,
        may_label=may_label(request, dataset),
        version=version,
        reading=reading,
        verdict=verdict,
        label=label,
        pieces=highlighted(reading),
        waiting=queue.count() if queued else 0,
        following=_following(queue, reading) if queued else None,
        **more,
    )
