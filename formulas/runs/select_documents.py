"""Filtering a dataset and putting each subject's documents in reading order."""

import datetime
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from formulas.language import InvalidRow
from formulas.models import Document, Extraction, Label, Reading, Run
from formulas.runs.extraction.reader import Reader, cache_key
from formulas.runs.filter.keywords import Keywords, word_codes
from formulas.runs.known_labels import Labeller
from formulas.runs.subject_attributes import read_contexts
from formulas.runs.subjects_to_read import Candidate, Subject
from holistic.errors import Invalid
from holistic.llm import embeddings
from holistic.llm.embeddings import Vectors
from holistic.tables import column_key
from holistic.text.words import stems

RECENT = datetime.timedelta(days=365)
BATCH = 500
# With no more documents than this left over, a sample would save next to nothing.
READ_WHOLE = 200


@dataclass(slots=True)
class Scanned:
    subject: Subject
    candidate: Candidate
    keyword_hits: list[str]
    priority_hits: list[str]
    passes: bool
    words: bytes
    similarity: float = 0


@dataclass
class Selection:
    documents: list[Scanned] = field(default_factory=list)
    subjects: list[Subject] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    is_searched: bool = False
    vectors: "Vectors | None" = None
    """Each document's embedding, and then the seed's."""


def filter_documents(run: Run, reader: Reader, check: Callable[[], None]) -> Selection:
    """Part each subject's matches from the rest. `check` is called often, and may raise to stop."""
    selection = Selection()
    selection.documents = list(_scan(run, reader, selection, check))
    for found in selection.documents:
        (found.subject.candidates if found.passes else found.subject.rest).append(found.candidate)
    rest = sum(len(subject.rest) for subject in selection.subjects)
    selection.is_searched = reader.has_model and rest > READ_WHOLE
    return selection


def select(run: Run, reader: Reader, check: Callable[[], None]) -> Selection:
    """Filter the documents, and put the matches in order."""
    selection = filter_documents(run, reader, check)
    _add_meaning(run, selection, check)
    for found in (each for each in selection.documents if each.passes):
        day = found.candidate.date
        found.candidate.priority = run.version.formula.priority(
            keyword_hits=found.keyword_hits,
            priority_hits=found.priority_hits,
            is_recent=day is not None and run.as_of - day <= RECENT,
            embedding_sim=found.similarity,
        )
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
    imported, is_filtered = False, bool(keywords) and run.use_filter and run.recall < 1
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
            passes=bool(hits or label or not is_filtered),
            words=word_codes(text) if is_filtered else b"",
        )
    selection.subjects = list(subjects.values())
    if later := run.dataset.documents.filter(date__gt=run.as_of).count():
        selection.warnings.append(f"{later} document(s) dated after {run.as_of} were left out.")
    if imported and labeller.assumed_false:
        flags = ", ".join(sorted(labeller.assumed_false))
        selection.warnings.append(f"Imported labels have no column for {flags}; left unset.")


def _add_meaning(run: Run, selection: Selection, check: Callable[[], None]) -> None:
    """Embed the documents, if the search or `priority_expr` needs it."""
    formula, scanned = run.version.formula, selection.documents
    matched = Counter(found.subject.name for found in scanned if found.keyword_hits)
    searched = selection.is_searched and any(
        formula.wants_embeddings(
            keyword_matched=matched[each.name], total_reviews=len(each.candidates) + len(each.rest)
        )
        for each in selection.subjects
        if each.rest
    )
    ranked = "embedding_sim" in (formula.seed.search_strategy.priority_expr or "").lower()
    to_read = not all(found.candidate.is_labelled for found in scanned)
    if not searched and not (ranked and to_read):
        return
    if reason := embeddings.await_model():
        selection.warnings.append(f"{reason} Documents were chosen by their words alone.")
        return
    from formulas.runs.embeddings import run_vectors

    vectors = run_vectors(formula, [found.candidate.document_id for found in scanned], check)
    for found, similarity in zip(scanned, (vectors[:-1] @ vectors[-1]).tolist(), strict=True):
        found.similarity = similarity
    selection.vectors = vectors if searched else None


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
