"""Filtering a dataset and putting each subject's documents in reading order."""

import datetime
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from formulas.language import InvalidRow
from formulas.models import Document, Extraction, Label, Reading, Run
from formulas.runs.extraction.reader import Reader, cache_key
from formulas.runs.filter.keywords import Keywords
from formulas.runs.known_labels import Labeller
from formulas.runs.subject_attributes import read_contexts
from formulas.runs.subjects_to_read import Candidate, Subject
from holistic.errors import Invalid
from holistic.llm import embeddings
from holistic.tables import column_key
from holistic.text.words import stems

RECENT = datetime.timedelta(days=365)
BATCH = 500


@dataclass(slots=True)
class Scanned:
    subject: Subject
    candidate: Candidate
    keyword_hits: list[str]
    priority_hits: list[str]
    passes: bool
    similarity: float = 0


@dataclass
class Selection:
    subjects: list[Subject] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def select(run: Run, reader: Reader, check: Callable[[], None] = lambda: None) -> Selection:
    """The documents worth reading. `check` is called often, and may raise to stop."""
    formula, selection = run.version.formula, Selection()
    scanned = list(_scan(run, reader, selection, check))
    _add_meaning(run, scanned, selection, check)
    for found in scanned:
        if not found.passes:
            found.subject.filtered_out += 1
            continue
        day = found.candidate.date
        found.candidate.priority = formula.priority(
            keyword_hits=found.keyword_hits,
            priority_hits=found.priority_hits,
            is_recent=day is not None and run.as_of - day <= RECENT,
            embedding_sim=found.similarity,
        )
        found.subject.candidates.append(found.candidate)
    for subject in selection.subjects:
        subject.candidates.sort(key=lambda candidate: -candidate.priority)
    _add_context(run, selection)
    return selection


def _documents(run: Run, reader: Reader) -> Iterator[tuple[Document, str]]:
    """Read in file order by pages, because an open cursor would pin SQLite to an old snapshot."""
    documents, after = run.documents.defer("embedding").order_by("row"), -1
    while batch := list(documents.filter(row__gt=after)[:BATCH]):
        yield from zip(batch, _cache_keys(run, reader, batch), strict=True)
        after = batch[-1].row


def _cache_keys(run: Run, reader: Reader, documents: list[Document]) -> list[str]:
    """A resumed run prefers the answers of the models and prompts that it used before."""
    keys = [reader.key(document.text) for document in documents]
    if run.readers == [reader.identity]:
        return keys
    for identity in reversed(run.readers):
        earlier = [cache_key(identity, document.text) for document in documents]
        stored = set(Extraction.objects.filter(pk__in=earlier).values_list("pk", flat=True))
        keys = [old if old in stored else key for old, key in zip(earlier, keys, strict=True)]
    return keys


def _scan(
    run: Run, reader: Reader, selection: Selection, check: Callable[[], None]
) -> Iterator[Scanned]:
    formula = run.version.formula
    keywords = Keywords(formula.seed.filter.keywords)
    urgent = Keywords(formula.seed.search_strategy.priority_keywords)
    labeller = Labeller(run.version, run.dataset, has_model=reader.has_model)
    labels = Label.objects.filter(seed=run.version.seed_id, document__dataset=run.dataset)
    staff = {label.document_id: label for label in labels}
    subjects: dict[str, Subject] = {}
    imported = False
    for document, key in _documents(run, reader):
        check()
        try:
            label = labeller.read(document.attributes, staff.get(document.pk))
        except InvalidRow as fault:
            message = (
                f"Row {document.row} has a faulty label. {fault.detail} "
                "If that column holds no labels, have the dataset ignore it."
            )
            raise Invalid({"dataset": message}, code="invalid_label") from fault
        imported |= label is not None and label.source == Reading.Source.COLUMNS
        text = stems(document.text) if keywords or urgent else ()
        hits, urgent_hits = keywords.hits(text), urgent.hits(text)
        yield Scanned(
            subjects.setdefault(document.subject, Subject(document.subject)),
            Candidate(document.pk, document.date, len(document.text), key, label),
            hits,
            urgent_hits,
            passes=bool(hits or label or not keywords or not run.use_filter),
        )
    selection.subjects = list(subjects.values())
    if later := run.dataset.documents.filter(date__gt=run.as_of).count():
        selection.warnings.append(f"{later} document(s) dated after {run.as_of} were left out.")
    if imported and labeller.assumed_false:
        flags = ", ".join(sorted(labeller.assumed_false))
        selection.warnings.append(f"Imported labels have no column for {flags}; left unset.")


def _add_meaning(
    run: Run, scanned: list[Scanned], selection: Selection, check: Callable[[], None]
) -> None:
    """Let near misses pass, and give `priority_expr` its similarities. Embeds only if needed."""
    formula = run.version.formula
    totals = Counter(found.subject.name for found in scanned)
    matched = Counter(found.subject.name for found in scanned if found.keyword_hits)
    widened = {
        name
        for name in {found.subject.name for found in scanned if not found.passes}
        if formula.wants_embeddings(keyword_matched=matched[name], total_reviews=totals[name])
    }
    ranked = "embedding_sim" in (formula.seed.search_strategy.priority_expr or "").lower()
    to_read = not all(found.candidate.is_labelled for found in scanned)
    if not widened and not (ranked and to_read):
        return
    if reason := embeddings.await_model():
        selection.warnings.append(f"{reason} Documents were chosen by keywords alone.")
        return
    from formulas.runs.embeddings import document_vectors, seed_topic
    from formulas.runs.filter.near_misses import near_misses

    documents = [found.candidate.document_id for found in scanned]
    vectors, topic = document_vectors(documents, check), seed_topic(formula)
    near = near_misses(vectors, [bool(found.keyword_hits) for found in scanned], topic)
    for at, (found, similarity) in enumerate(zip(scanned, (vectors @ topic).tolist(), strict=True)):
        found.similarity = similarity
        found.passes |= at in near and found.subject.name in widened


def _add_context(run: Run, selection: Selection) -> None:
    formula = run.version.formula
    contexts = read_contexts(formula, run.documents)
    for subject in selection.subjects:
        subject.context = contexts.of_subject[subject.name]
    for name in sorted(formula.attributes):
        if (key := column_key(name)) not in run.dataset.columns:
            selection.warnings.append(f"The seed reads context.{name}; no column has that name.")
        elif rows := contexts.varying.get(key):
            # The warning names a row, because a subject's name would survive an erasure here.
            selection.warnings.append(
                f"The column {key} varies within {len(rows)} subject(s), such as that of row "
                f"{min(rows.values())}. Each one's newest value was used."
            )
