"""Embeddings for a run. This module loads numpy, so import it where it is used."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from formulas.language import Formula
from formulas.models import Document
from formulas.runs.filter.near_misses import topic_of
from holistic.database.batches import write_in_batches
from holistic.errors import NotConfigured
from holistic.llm import embeddings
from holistic.llm.embeddings import DIMENSIONS, Vectors

BATCH = 200
WRITTEN_AT_ONCE = 50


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


def document_vectors(pks: Sequence[int], check: Callable[[], None]) -> Vectors:
    """A vector for each document, or zeros if it was deleted. Vectors are stored for later runs."""
    vectors = np.zeros((len(pks), DIMENSIONS), dtype=np.float32)
    store = partial(Document.objects.bulk_update, fields=["embedding"])
    for start in range(0, len(pks), BATCH):
        check()
        batch = pks[start : start + BATCH]
        found = Document.objects.only("text", "embedding").in_bulk(batch)
        if new := [document for document in found.values() if document.embedding is None]:
            for document, vector in zip(new, embed([each.text for each in new]), strict=True):
                document.embedding = vector.astype("<f2").tobytes()
            write_in_batches(new, store, size=WRITTEN_AT_ONCE)
        for at, pk in enumerate(batch, start):
            if pk in found:
                vectors[at] = np.frombuffer(found[pk].embedding or b"", "<f2")
    return vectors
