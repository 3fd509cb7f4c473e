"""Signals weighed into one score, and the best messages picked."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from memory.recall.ranking import signals
from memory.recall.ranking.index import Floats, Index, Mask
from memory.recall.ranking.query import read_query

# Both sets are what `python -m benchmarks.recall_quality DATA --fit` prints.
WEIGHTS = {
    "words": 1.16,
    "words_nearby": 3.04,
    "words_in_question": 1.02,
    "words_in_sitting": 1.75,
    "speaker": 2.75,
    "on_date": 2.95,
    "near_date": 2.44,
    "tells_when": 2.09,
    "meaning": 2.27,
    "meaning_in_question": 0.85,
    "meaning_two_before": 1.15,
    "meaning_in_reply": 0.43,
    "meaning_in_sitting": 0.55,
    "new_words": 0.34,
    "has_name": 0.43,
    "tells_time": 0.41,
    "asks": -0.41,
    "opens_sitting": 0.33,
}
WEIGHTS_WITHOUT_MEANING = {
    "words": 1.77,
    "words_nearby": 3.69,
    "words_in_question": 1.95,
    "words_in_sitting": 2.23,
    "speaker": 2.54,
    "on_date": 3.32,
    "near_date": 2.4,
    "tells_when": 1.98,
    "new_words": 0.38,
    "has_name": 0.5,
    "tells_time": 0.29,
    "asks": -0.49,
    "opens_sitting": 0.2,
}
# Unrelated sentences score below this.
LEAST_COSINE = 0.2
# The lead in word score at which a message is plainly the one that was asked for.
CLEAR_LEAD = 0.5


@dataclass(frozen=True)
class Evidence:
    signals: dict[str, Floats]
    related: Mask
    """False where only the priors speak for a message."""


def gather(
    index: Index,
    text: str,
    *,
    vector: Floats | None,
    now: datetime,
    since: datetime | None = None,
    exclude: Collection[int] = (),
) -> Evidence:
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
    return Evidence(found | signals.prior_signals(index), related & allowed)


def weigh(evidence: Evidence, weights: Mapping[str, float] | None = None) -> Floats:
    """Each message's score; minus infinity for one that has nothing to do with the query."""
    found = evidence.signals
    if weights is None:
        weights = WEIGHTS if "meaning" in found else WEIGHTS_WITHOUT_MEANING
    scores = np.zeros(len(evidence.related), np.float32)
    for name, weight in weights.items():
        scores += weight * found[name]
    # Context lifts a message's neighbours, but not past the only one that has the words.
    leaders = np.flatnonzero(found["words"] > 1 - CLEAR_LEAD)
    if len(leaders) == 1 and not found["near_date"].any():
        scores[leaders] = scores.max() + 0.1
    scores[~evidence.related] = -np.inf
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
