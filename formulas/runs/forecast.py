"""What a version would make of members' own notes, from labels and stored answers alone."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import date

from formulas.models import Dataset, Document, Extraction, Label, Reading, Run, SeedVersion, Verdict
from formulas.runs.compute_verdict import Dated, compute_verdict
from formulas.runs.extraction.reader import Reader, cache_key
from formulas.runs.known_labels import Labeller
from holistic.database.batches import batched

DATASETS_AT_ONCE = 100


def forecast(version: SeedVersion, days: Mapping[Dataset, date]) -> Iterator[Verdict]:
    """An unsaved verdict for each dataset, as of its day. Each is one subject, with no filter."""
    reader = Reader(version.formula, None)
    labeller = Labeller(version, None, has_model=reader.has_model)
    for batch in batched(days, DATASETS_AT_ONCE):
        identities = {dataset.pk: reader.identity_for(dataset.member_id) for dataset in batch}
        documents = Document.objects.filter(dataset__in=batch).only("dataset", "date", "text")
        keys = {each: cache_key(identities[each.dataset_id], each.text) for each in documents}
        answers = Extraction.objects.only("fields").in_bulk(keys.values())
        labels = Label.objects.filter(seed=version.seed_id, document__dataset__in=batch)
        staff = {label.document_id: label for label in labels}
        readings: dict[int, list[Dated]] = defaultdict(list)
        for document, key in keys.items():
            reading = Reading(document=document, source=Reading.Source.UNREAD)
            label, answer = labeller.read({}, staff.get(document.pk)), answers.get(key)
            if label and label.complete:
                reading.source, reading.fields = label.source, label.fields
            elif answer:
                reading.source = Reading.Source.MODEL
                reading.fields = label.over(answer.fields) if label else answer.fields
            readings[document.dataset_id].append((reading, document.date))
        for dataset in batch:
            run = Run(version=version, dataset=dataset, as_of=days[dataset], use_filter=False)
            verdict = Verdict(run=run, filtered_out=0)
            compute_verdict(verdict, readings[dataset.pk])
            yield verdict
