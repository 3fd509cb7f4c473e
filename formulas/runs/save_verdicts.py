"""Storing a run's verdicts in short transactions. Each is hidden until all of it is stored."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from formulas.dataset_lock import dataset_transaction, size_of
from formulas.models import Reading, Run, Verdict
from formulas.runs.compute_verdict import compute_verdict
from formulas.runs.delete_runs import delete_verdicts
from formulas.runs.subject_attributes import read_contexts
from formulas.runs.subjects_to_read import Subject
from holistic.database.batches import Writing, write_in_batches
from holistic.errors import NotFound

BATCH = 150


class DocumentsDeleted(Exception):
    pass


def save_verdicts(run: Run, subjects: Sequence[Subject], *, size: int, writing: Writing) -> None:
    """`size` is how many documents there were at the start. Any deleted since are left out."""
    for group in _groups(subjects):
        while True:
            now = size_of(run.dataset)
            try:
                _save(run, group if now == size else _remaining(run, group), now, writing)
                break
            except DocumentsDeleted:
                delete_verdicts(Verdict.stored.filter(run=run, is_whole=False), writing)


def _groups(subjects: Sequence[Subject]) -> Iterator[list[Subject]]:
    """Group the subjects so that each group fits in one batch, or is a single subject."""
    group: list[Subject] = []
    rows = 0
    for subject in subjects:
        if group and rows + 1 + len(subject.candidates) > BATCH:
            yield group
            group, rows = [], 0
        group.append(subject)
        rows += 1 + len(subject.candidates)
    if group:
        yield group


def _remaining(run: Run, subjects: list[Subject]) -> list[Subject]:
    documents = run.documents.filter(subject__in=[subject.name for subject in subjects])
    left = dict(documents.values_list("pk", "subject"))
    counts = Counter(left.values())
    contexts = read_contexts(run.version.formula, documents).of_subject
    return [
        replace(
            subject,
            candidates=(kept := [each for each in subject.candidates if each.document_id in left]),
            filtered_out=counts[subject.name] - len(kept),
            context=contexts[subject.name],
        )
        for subject in subjects
        if counts[subject.name]
    ]


def _save(run: Run, subjects: list[Subject], size: int, writing: Writing) -> None:
    verdicts, readings = [], []
    for subject in subjects:
        verdict = Verdict(
            run=run,
            subject=subject.name,
            context=subject.context,
            filtered_out=subject.filtered_out,
            is_whole=len(subject.candidates) < BATCH,
        )
        in_file_order = sorted(subject.candidates, key=lambda candidate: candidate.document_id)
        dated = [(each.as_reading(verdict), each.date) for each in in_file_order]
        compute_verdict(verdict, dated)
        verdicts.append(verdict)
        readings += [reading for reading, _ in dated]

    @contextmanager
    def unchanged() -> Iterator[None]:
        with dataset_transaction(run.dataset, writing) as now:
            if now != size:
                raise DocumentsDeleted
            if not Run.objects.filter(pk=run.pk).exists():
                raise NotFound("The run has been deleted.")
            yield

    def write(rows: list[Verdict | Reading]) -> None:
        Verdict.objects.bulk_create(row for row in rows if isinstance(row, Verdict))
        Reading.objects.bulk_create(row for row in rows if isinstance(row, Reading))

    in_order: list[Verdict | Reading] = [*verdicts, *readings]
    write_in_batches(in_order, write, size=BATCH, writing=unchanged)
    if hidden := [verdict.pk for verdict in verdicts if not verdict.is_whole]:
        with unchanged():
            Verdict.stored.filter(pk__in=hidden).update(is_whole=True)
