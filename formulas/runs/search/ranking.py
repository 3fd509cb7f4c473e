"""Which documents are likely to be relevant: ridge regression on their words and embeddings."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from formulas.runs.filter.keywords import WORD_CODES
from holistic.llm.embeddings import Vectors

Positions = NDArray[np.intp]
Floats = NDArray[np.float64]

PENALTY = 1.0
# Conjugate gradients put documents in nearly their final order long before they converge.
STEPS = 6
SCORED_AT_ONCE = 5_000


class Rows:
    """Some documents as a matrix, which is sparse in its words and dense in its embeddings."""

    def __init__(self, words: Sequence[bytes], vectors: Vectors, rarity: Floats) -> None:
        self._vectors = vectors
        self._codes = np.frombuffer(b"".join(words), np.uint16).astype(np.intp)
        self._rows = np.repeat(np.arange(len(words)), [len(each) // 2 for each in words])
        values = rarity[self._codes]
        self._values = values / np.sqrt(np.bincount(self._rows, values**2))[self._rows]

    def times(self, weights: Floats) -> Floats:
        terms = self._values * weights[self._codes]
        dense = self._vectors @ weights[WORD_CODES:].astype(np.float32)
        return np.asarray(np.bincount(self._rows, terms, len(dense)) + dense, np.float64)

    def summed(self, shares: Floats) -> Floats:
        sparse = np.bincount(self._codes, self._values * shares[self._rows], WORD_CODES)
        return np.concatenate([sparse, shares.astype(np.float32) @ self._vectors], dtype=np.float64)


class Ranker:
    def __init__(self, words: Sequence[bytes], vectors: "Vectors | None" = None) -> None:
        """`words` has each document's `word_codes`."""
        self._words, self.size = words, len(words)
        self._vectors = np.zeros((len(words), 0), np.float32) if vectors is None else vectors
        counts = np.ones(WORD_CODES)
        for each in words:
            counts[np.frombuffer(each, np.uint16)] += 1
        self._rarity = np.log((len(words) + 2) / counts)

    def scores(self, wanted: Positions, *, relevant: Positions, others: Positions) -> Floats:
        """Higher for each of `wanted` that is more like `relevant` than like `others`."""
        weights = self._fit(relevant, others)
        parts = np.array_split(wanted, len(wanted) // SCORED_AT_ONCE + 1)
        return np.concatenate([self._rows(part).times(weights) for part in parts])

    def _rows(self, positions: Positions) -> Rows:
        words = [self._words[at] for at in positions.tolist()]
        return Rows(words, self._vectors[positions], self._rarity)

    def _fit(self, relevant: Positions, others: Positions) -> Floats:
        """Solved for a share of each row. Centring the shares stands in for an intercept."""
        rows = self._rows(np.concatenate([relevant, others]))
        residual = np.repeat([1.0, 0.0], [len(relevant), len(others)])
        residual -= residual.mean()
        shares, direction = np.zeros_like(residual), residual
        for _ in range(STEPS):
            if (error := residual @ residual) < 1e-9:
                break
            effect = rows.times(rows.summed(direction))
            effect += PENALTY * direction - effect.mean()
            step = error / (direction @ effect)
            shares, residual = shares + step * direction, residual - step * effect
            direction = residual + direction * (residual @ residual) / error
        return rows.summed(shares)
