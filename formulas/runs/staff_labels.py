"""Staff labels, and the verdicts that they change."""

from collections.abc import Mapping
from typing import Any

from formulas.dataset_lock import dataset_transaction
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
    empty = dict.fromkeys(field.name for field in formula.fields)
    said = {} if fields is None else empty | formula.read_row(fields)
    with dataset_transaction(document.dataset):
        if not Document.objects.filter(pk=document.pk).exists():
            raise NotFound("The document has been deleted.")
        label, _ = Label.objects.update_or_create(
            document=document,
            seed_id=version.seed_id,
            defaults={"relevant": fields is not None, "fields": said, "author": str(actor)},
        )
        apply_label(label)
    return label


def inherit_labels(seed: Seed, dataset: Dataset) -> int:
    """Copy to a new dataset the newest staff labels of equal rows in datasets of the same name."""
    earlier = Label.objects.filter(
        seed=seed, document__dataset__name=dataset.name, document__dataset__member=dataset.member
    )
    rows = earlier.order_by("updated_at", "pk").values_list(
        "document__subject", "document__text", "relevant", "fields", "author"
    )
    known = {
        (subject, text): {"relevant": relevant, "fields": fields, "author": author}
        for subject, text, relevant, fields, author in rows.iterator()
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
    verdicts = Verdict.objects.filter(
        run__version__seed=label.seed_id,
        run__dataset=label.document.dataset_id,
        subject=label.document.subject,
    )
    lean = verdicts.select_related("run__version").defer("trace")
    mark_outdated(
        verdicts.filter(pk__in=[verdict.pk for verdict in lean if _record(verdict, label)])
    )
    recompute_outdated(verdicts)


def _record(verdict: Verdict, label: Label) -> bool:
    """False when the label was made for another version's fields, and is not enough here."""
    has_model = gateway.configured("judging")
    labelled = Labeller(verdict.run.version.formula, [], has_model=has_model).read({}, label)
    if labelled is None:
        return False
    document = label.document
    reading = verdict.readings.filter(document=document).first()
    if reading is None:
        reading = Reading(verdict=verdict, document=document, source=Reading.Source.UNREAD)
    if not labelled.complete and reading.source == Reading.Source.UNREAD:
        reading.reason = "Its label lacks a field that this version needs."
    elif labelled.fields is None:
        reading.source, reading.reason = labelled.source, ""
        reading.fields, reading.spans = None, []
    else:
        reading.source, reading.reason = labelled.source, ""
        reading.fields = labelled.fields if labelled.complete else labelled.over(reading.fields)
        reading.spans = [[0, len(document.text)]]
    reading.save()
    return True
