"""Documents that have no keyword but seem to be about the same thing."""

from collections.abc import Sequence

import numpy as np

from holistic.llm.embeddings import Vectors

# Each near miss costs a call, so only this share of what the keywords reject may pass.
NEAR_MISS_SHARE = 0.28
# Below this cosine a document has nothing to do with the topic, whatever its rank.
UNRELATED = 0.1
# With this many keyword matches, they describe the topic as well as the seed's own words do.
ENOUGH_MATCHES = 20


def topic_of(keywords: Vectors, descriptions: Vectors) -> Vectors:
    """One direction for a seed, from its keywords and its fields' descriptions alike."""
    parts = [_unit(vectors.mean(axis=0)) for vectors in (keywords, descriptions) if len(vectors)]
    return _unit(sum(parts, np.zeros(keywords.shape[1], np.float32)))


def near_misses(documents: Vectors, matched: Sequence[bool], topic: Vectors) -> set[int]:
    """The positions of the unmatched documents that should pass.

    This is Rocchio's relevance feedback: what sets the keyword matches apart from the rest
    cancels whatever all the documents share, such as being reviews or being notes.
    """
    hit = np.array(matched, dtype=bool)
    hits, rejected = int(hit.sum()), int((~hit).sum())
    if not rejected:
        return set()
    query = topic
    if hits:
        weights = np.where(hit, 1 / hits, -1 / rejected).astype(np.float32)
        query = _unit(weights @ documents) * min(hits, rejected) + topic * ENOUGH_MATCHES
    related = np.flatnonzero(~hit & (documents @ topic >= UNRELATED))
    best_first = related[np.argsort(-(documents @ query)[related], kind="stable")]
    return set(best_first[: max(1, int(rejected * NEAR_MISS_SHARE))].tolist())


def _unit(vector: Vectors) -> Vectors:
    return vector / np.float32(np.linalg.norm(vector) or 1)
