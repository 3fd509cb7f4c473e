"""Embeddings for a run. This module loads numpy, so import it where it is used."""

from collections.abc import Callable, Sequence

import numpy as np

from formulas.language import Formula
from formulas.models import Dataset, Document
from formulas.search.near_misses import topic_of
from holistic.errors import NotConfigured
from holistic.llm import embeddings
from holistic.llm.embeddings import DIMENSIONS, Vectors

BATCH = 200


def embed(texts: Sequence[str]) -> Vectors:
    reason = embeddings.await_model()
    vectors = embeddings.embed(texts)
    if vectors is None:
        raise NotConfigured(reason or "There is no embedding model.")
    return vectors


def seed_topic(formula: Formula) -> Vectors:
    descriptions = [
        text
        for field in formula.fields
        for text in (field.description, *field.values.values())
        if text
    ]
    return topic_of(embed(formula.seed.filter.keywords), embed(descriptions))


def document_vectors(dataset: Dataset, check: Callable[[], None]) -> Vectors:
    """One row a document, in file order. Each is embedded once, for all runs."""
    documents = dataset.documents.only("dataset", "row", "text", "embedding").order_by("row")
    vectors = np.empty((dataset.document_count, DIMENSIONS), dtype=np.float32)
    filled, after = 0, -1
    while batch := list(documents.filter(row__gt=after)[:BATCH]):
        check()
        if new := [document for document in batch if document.embedding is None]:
            for document, vector in zip(new, embed([each.text for each in new]), strict=True):
                document.embedding = vector.astype("<f2").tobytes()
            Document.objects.bulk_update(new, ["embedding"])
        stored = b"".join(document.embedding or b"" for document in batch)
        vectors[filled : filled + len(batch)] = np.frombuffer(stored, "<f2").reshape(-1, DIMENSIONS)
        filled, after = filled + len(batch), batch[-1].row
    return vectors
