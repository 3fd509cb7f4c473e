"""Signs that a message answers a query. Each signal is an array with a value for each message."""

import numpy as np

from memory.recall.ranking.index import Floats, Index, Mask, Rows
from memory.recall.ranking.query import Query

BM25_SATURATION = 1.2
BM25_LENGTH_EFFECT = 0.4
# A long query is searched by its rarest terms.
MAX_TERMS = 48
# What a word is worth when it is in one of the two messages either side, not in this one.
NEARBY_SHARE = 0.8
# Cosines spread about this much. A few messages that differ less must not be pulled apart.
LEAST_SPREAD = 0.08
DAY = 86_400


def word_signals(index: Index, query: Query, allowed: Mask) -> dict[str, Floats]:
    own, nearby = np.zeros((2, index.size), np.float32)
    matches = [found for term in query.terms if len((found := index.postings.find(term))[0])]
    lengths = index.messages["length"]
    damping = BM25_SATURATION * (
        1 - BM25_LENGTH_EFFECT + BM25_LENGTH_EFFECT * lengths / max(lengths.mean(), 1)
    )
    for rows, counts in sorted(matches, key=lambda found: len(found[0]))[:MAX_TERMS]:
        rarity = np.log1p((index.size - len(rows) + 0.5) / (len(rows) + 0.5))
        scores = np.float32(rarity) * counts / (counts + damping[rows]) * allowed[rows]
        own[rows] += scores
        nearby += _best_nearby(index, rows, scores)
    words = _scaled(own)
    return {
        "words": words,
        "words_nearby": _scaled(nearby),
        "words_in_question": _from_earlier(index, words * index.messages["asks"], 1),
        "words_in_sitting": _best_in_sitting(index, words),
    }


def meaning_signals(index: Index, cosines: Floats) -> dict[str, Floats]:
    # A quarter of the z-score, which puts the best match near 1, as with words.
    meaning = (cosines - cosines.mean()) / (4 * max(cosines.std(), LEAST_SPREAD))
    return {"meaning": meaning, "meaning_two_before": _from_earlier(index, meaning, 2)}


def circumstance_signals(index: Index, query: Query) -> dict[str, Floats]:
    speaker, on_date, near_date = np.zeros((3, index.size), np.float32)
    # The first name is usually the subject: "What did Ana tell Ben?"
    for rows in query.speakers[1:]:
        speaker[rows] = 0.5
    for rows in query.speakers[:1]:
        speaker[rows] = 1
    times = index.messages["time"]
    for first, last in query.periods:
        # People tell of a day on that day or the next, and otherwise within the week.
        on_date[(times >= first) & (times < last + 2 * DAY)] = 1
        near_date[(times >= first - DAY) & (times < last + 8 * DAY)] = 1
    return {
        "speaker": speaker,
        "on_date": on_date,
        "near_date": near_date,
        "tells_when": index.messages["tells_time"] * np.float32(query.asks_when),
    }


def prior_signals(index: Index) -> dict[str, Floats]:
    """Signs that a message is informative, whatever the query is."""
    return {
        "new_words": np.log1p(index.new_terms, dtype=np.float32),
        "has_name": index.messages["has_name"],
        "asks": index.messages["asks"],
    }


def _best_nearby(index: Index, rows: Rows, scores: Floats) -> Floats:
    """A term counts once in each window, so the window that has most of the query wins."""
    best = np.zeros(index.size, np.float32)
    best[rows] = scores
    around = (rows[:, None] + (-2, -1, 1, 2)).clip(0, index.size - 1)
    shares = (index.sitting[around] == index.sitting[rows, None]) * (NEARBY_SHARE * scores[:, None])
    np.maximum.at(best, around.ravel(), shares.ravel())
    return best


def _from_earlier(index: Index, values: Floats, steps: int) -> Floats:
    moved = np.zeros_like(values)
    moved[steps:] = values[:-steps] * (index.position[steps:] >= steps)
    return moved


def _best_in_sitting(index: Index, values: Floats) -> Floats:
    best: Floats = np.maximum.reduceat(values, index.sitting_starts)[index.sitting]
    return best


def _scaled(values: Floats) -> Floats:
    return values / np.float32(values.max() or 1)
