"""Staff labels, and the verdicts that they change."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from typing import Any

from django.db.models import Q

from formulas.dataset_lock import dataset_transaction
from formulas.language import InvalidRow
from formulas.models import Dataset, Document, Label, Reading, Seed, SeedVersion, Verdict
from formulas.runs.known_labels import Labeller
from formulas.runs.recompute_verdicts import mark_outdated, recompute_outdated
from holistic.accounts.actors import Actor
from holistic.database.batches import write_in_batches
from holistic.errors import NotFound
from holistic.llm import gateway


def label_document(
    *, actor: Actor, version: SeedVersion, document: Document, fields: Mapping[str, Any] | None
) -> Label:
    """Record what a document says; None means not relevant. Its verdicts follow at once."""
    formula = version.formula
    said = dict.fromkeys(field.name for field in formula.fields) | formula.read_row(fields or {})
    with dataset_transaction(document.dataset):
        if not Document.objects.filter(pk=document.pk).exists():
            raise NotFound("The document has been deleted.")
        label = document.labels.filter(seed=version.seed_id).first()
        if label is None:
            label = Label(document=document, seed_id=version.seed_id)
        else:
            # What was said for other versions still answers the fields that only they have.
            given = [*label.earlier, [label.version, label.fields]]
            label.earlier = [each for each in given if each[0] != version.number]
        label.version, label.relevant = version.number, fields is not None
        label.fields, label.author = said, str(actor)
        label.save()
        apply_label(label)
    return label


def remove_label(label: Label) -> None:
    """The document goes back to its imported label, or is unread until its run is resumed."""
    with dataset_transaction(label.document.dataset):
        Label.objects.filter(pk=label.pk).delete()
        _update_verdicts(label.document, label.seed_id, None)


def inherit_labels(seed: Seed, dataset: Dataset) -> int:
    """Copy to a new dataset the newest staff labels of equal rows in datasets of the same name."""
    earlier = Label.objects.filter(
        seed=seed, document__dataset__name=dataset.name, document__dataset__member=dataset.member
    )
    rows = earlier.order_by("updated_at", "pk").values(
        "document__subject", "document__text", "relevant", "fields", "version", "earlier", "author"
    )
    known = {
        (row.pop("document__subject"), row.pop("document__text")): row
        for row in map(dict, rows.iterator())
    }
    if not known:
        return 0
    copies = [
        Label(seed=seed, document_id=pk, **known[subject, text])
        for pk, subject, text in dataset.documents.values_list("pk", "subject", "text").iterator()
        if (subject, text) in known
    ]
    write_in_batches(copies, Label.objects.bulk_create, size=300)
    return len(copies)


def apply_label(label: Label) -> None:
    """Update the subject's verdict in every run of the seed. Call it in `dataset_transaction`."""
    _update_verdicts(label.document, label.seed_id, label)


def _update_verdicts(document: Document, seed: int, label: Label | None) -> None:
    verdicts = Verdict.objects.filter(
        Q(run__as_of__gte=document.date or date.min)
        | Q(pk__in=document.readings.values("verdict")),
        run__version__seed=seed,
        run__dataset=document.dataset_id,
        subject=document.subject,
    )
    lean = verdicts.select_related("run__version").defer("trace")
    mark_outdated(verdicts.filter(pk__in=[v.pk for v in lean if _record(v, document, label)]))
    recompute_outdated(verdicts)


def _record(verdict: Verdict, document: Document, label: Label | None) -> bool:
    """False when nothing changes, as when the label answers none of this version's fields."""
    has_model = gateway.configured("judging")
    labeller = Labeller(verdict.run.version, document.dataset, has_model=has_model)
    labelled = labeller.read({}, label)
    with suppress(InvalidRow):
        labelled = labeller.read(document.attributes, label)
    reading = verdict.readings.filter(document=document).first()
    if reading is None:
        reading = Reading(verdict=verdict, document=document, source=Reading.Source.UNREAD)
    if label is None and reading.source != Reading.Source.STAFF:
        return False
    if labelled and labelled.complete:
        reading.source, reading.fields = labelled.source, labelled.fields
    elif label is None:
        reading.source, reading.fields = Reading.Source.UNREAD, None
    elif labelled is None:
        return False
    elif reading.source != Reading.Source.UNREAD:
        reading.source, reading.fields = labelled.source, labelled.over(reading.fields)
    why = "Its label lacks a field that this version needs." if label else "Its label was removed."
    reading.reason = why if reading.source == Reading.Source.UNREAD else ""
    reading.spans = [] if reading.fields is None else [[0, len(document.text)]]
    reading.save()
    return True
