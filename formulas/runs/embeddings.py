"""Embeddings for a run. This module loads numpy, so import it where it is used."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from formulas.language import Formula
from formulas.models import Document
from formulas.runs.search.topic import topic_vector
from holistic.database.batches import write_in_batches
from holistic.llm import embeddings
from holistic.llm.embeddings import DIMENSIONS, Vectors

BATCH = 200
WRITTEN_AT_ONCE = 50


def run_vectors(formula: Formula, pks: Sequence[int], check: Callable[[], None]) -> Vectors:
    """Each document's vector, which is stored for later runs, and last the seed's own."""
    vectors = np.zeros((len(pks) + 1, DIMENSIONS), dtype=np.float32)
    vectors[-1] = topic_vector(formula)
    store = partial(Document.objects.bulk_update, fields=["embedding"])
    for start in range(0, len(pks), BATCH):
        check()
        batch = pks[start : start + BATCH]
        found = Document.objects.only("text", "embedding").in_bulk(batch)
        if new := [document for document in found.values() if document.embedding is None]:
            made = embeddings.require([document.text for document in new])
            for document, vector in zip(new, made, strict=True):
                document.embedding = vector.astype("<f2").tobytes()
            write_in_batches(new, store, size=WRITTEN_AT_ONCE)
        for at, pk in enumerate(batch, start):
            if pk in found:
                vectors[at] = np.frombuffer(found[pk].embedding or b"", "<f2")
    return vectors
