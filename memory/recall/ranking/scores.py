"""Weighs each message's signals into one score, and picks the best messages."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from memory.recall.ranking import signals
from memory.recall.ranking.index import Floats, Index, Mask
from memory.recall.ranking.query import read_query

# These are what `python -m benchmarks.recall_quality DATA --fit` prints.
WEIGHTS = {
    "words": 1.62,
    "words_nearby": 3.46,
    "words_in_question": 1.74,
    "words_in_sitting": 2.13,
    "speaker": 2.75,
    "on_date": 3.39,
    "near_date": 2.48,
    "tells_when": 2.4,
    "meaning": 1.9,
    "meaning_two_before": 1.19,
    "new_words": 0.41,
    "has_name": 0.63,
    "asks": -0.46,
}
# The cosine between unrelated sentences is below this.
LEAST_COSINE = 0.2
# A message whose word score leads all others by this much is plainly the one that was asked for.
CLEAR_LEAD = 0.5


@dataclass(frozen=True)
class Relevance:
    signals: dict[str, Floats]
    related: Mask
    """Whether each message has anything to do with the query."""


def gather(
    index: Index,
    text: str,
    *,
    vector: Floats | None,
    now: datetime,
    since: datetime | None = None,
    exclude: Collection[int] = (),
) -> Relevance:
    """Messages that are too old or excluded count for nothing, not even for their neighbours."""
    allowed = ~np.isin(index.messages["id"], list(exclude))
    if since:
        allowed &= index.messages["time"] >= int(since.timestamp())
    query = read_query(text, index, now)
    found = signals.word_signals(index, query, allowed) | signals.circumstance_signals(index, query)
    related = (found["words_nearby"] > 0) | (found["near_date"] > 0)
    if not found["words"].any():
        related |= found["speaker"] > 0
    if vector is not None and index.has_vectors:
        cosines = (index.vectors @ vector) * allowed
        found |= signals.meaning_signals(index, cosines)
        related |= cosines >= LEAST_COSINE
    return Relevance(found | signals.prior_signals(index), related & allowed)


def weigh(relevance: Relevance, weights: Mapping[str, float] = WEIGHTS) -> Floats:
    """Each message's score; minus infinity for one that has nothing to do with the query."""
    found = relevance.signals
    scores = np.zeros(len(relevance.related), np.float32)
    for name, values in found.items():
        scores += weights[name] * values
    # Context lifts a message's neighbours, but not past the only one that has the words.
    leaders = np.flatnonzero(found["words"] > 1 - CLEAR_LEAD)
    if len(leaders) == 1 and not found["near_date"].any():
        scores[leaders] = scores.max() + 0.1
    scores[~relevance.related] = -np.inf
    return scores


def best(index: Index, scores: Floats, limit: int) -> list[tuple[int, float]]:
    """Message ids with their scores, best first. Of equals, the later message comes first."""
    ids, times = index.messages["id"], index.messages["time"]
    rows = np.flatnonzero(np.isfinite(scores))
    if len(rows) > limit:
        rows = rows[scores[rows] >= np.partition(scores[rows], -limit)[-limit]]
    rounded = scores[rows].astype(float).round(4)
    order = np.lexsort((-ids[rows], -times[rows], -rounded))[:limit]
    return list(zip(ids[rows][order].tolist(), rounded[order].tolist(), strict=True))
