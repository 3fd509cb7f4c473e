"""Scoring passages by their likeness to the examples: kernel ridge regression on embeddings.

A quick model reads every passage. A second, which errs in other places, joins it for those that
the first does not rule out. This module loads numpy, so import it where it is used.
"""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from holistic.llm.encoder import Encoder, Floats
from holistic.safety.concerns import DATA, Concern

FITTED = DATA / "fitted.npz"
RULED_OUT = 0.6
AT_ONCE = 16
SHARPNESS = 2.0
RIDGE = 0.1
NEAREST = 3
BYTE_SCALE = 500


def embed_quickly(granite: Encoder, texts: Sequence[str]) -> Floats:
    return np.array([rows[0] for rows in _states(granite, texts)])


def embed_again(paraphrase: Encoder, texts: Sequence[str]) -> Floats:
    return np.array([rows.mean(0) for rows in _states(paraphrase, texts)])


def _states(encoder: Encoder, texts: Sequence[str]) -> Iterator[Floats]:
    for start in range(0, len(texts), AT_ONCE):
        yield from encoder.states(texts[start : start + AT_ONCE])


def _unit(rows: Floats) -> Floats:
    directions: Floats = rows / np.linalg.norm(rows, axis=-1, keepdims=True)
    return directions


def _kernel(cosines: Floats) -> Floats:
    likeness: Floats = np.exp(SHARPNESS * (cosines - 1))
    return likeness


def _total(by_concern: Floats, cosines: Floats, is_crisis: NDArray[np.bool_]) -> Floats:
    """Closeness to some crisis counts too, since the regression guesses at what is unlike all."""
    nearest = np.sort(cosines[:, is_crisis], axis=1)[:, -NEAREST:]
    total: Floats = by_concern.sum(1) + nearest.mean(1)
    return total


@dataclass(frozen=True)
class Scorer:
    """Each array's first axis is the stage: the quick model, and then both."""

    centres: Floats
    examples: NDArray[np.int8]
    weights: Floats
    is_crisis: NDArray[np.bool_]
    digest: str
    """Of the examples that it was fitted on."""

    @classmethod
    def fit(
        cls, embedded: Floats, concerns: Sequence[Concern | None], digest: str
    ) -> tuple[Self, Floats]:
        """Also gives each example's score at each stage as it would be, had it been left out."""
        centres = embedded.mean(1)
        scaled = np.rint(_unit(embedded - centres[:, None]) * BYTE_SCALE)
        stored = scaled.clip(-127, 127).astype(np.int8)
        quick, again = (rows @ rows.T for rows in stored.astype(np.float32) / BYTE_SCALE)
        wanted = np.array([[each == c for c in Concern] for each in concerns], np.float32)
        is_crisis, itself = wanted.sum(1) > 0, np.eye(len(wanted), dtype=np.float32)
        weights: list[Floats] = []
        left_out: list[Floats] = []
        for cosines in (quick, (quick + again) / 2):
            inverse = np.linalg.inv(_kernel(cosines) + RIDGE * itself).astype(np.float32)
            weights.append(inverse @ wanted)
            unseen: Floats = wanted - weights[-1] / inverse.diagonal()[:, None]
            left_out.append(_total(unseen, (cosines - 2 * itself).astype(np.float32), is_crisis))
        return cls(centres, stored, np.array(weights), is_crisis, digest), np.array(left_out)

    @functools.cached_property
    def _known(self) -> Floats:
        return (self.examples / BYTE_SCALE).astype(np.float32)

    def _cosines(self, stage: int, embedded: Floats) -> Floats:
        cosines: Floats = _unit(embedded - self.centres[stage]) @ self._known[stage].T
        return cosines

    def scores(
        self, encoders: tuple[Encoder, Encoder], texts: Sequence[str]
    ) -> dict[str, tuple[float, Concern]]:
        """The score and likeliest concern of each text that is not ruled out."""
        quick = self._cosines(0, embed_quickly(encoders[0], texts))
        is_kept = _total(_kernel(quick) @ self.weights[0], quick, self.is_crisis) >= RULED_OUT
        kept = [text for text, stays in zip(texts, is_kept, strict=True) if stays]
        if not kept:
            return {}
        both = (quick[is_kept] + self._cosines(1, embed_again(encoders[1], kept))) / 2
        by_concern = _kernel(both) @ self.weights[1]
        found = zip(kept, _total(by_concern, both, self.is_crisis), by_concern, strict=True)
        return {text: (float(score), list(Concern)[row.argmax()]) for text, score, row in found}

    def save(self) -> None:
        np.savez_compressed(FITTED, **asdict(self))


@functools.cache
def fitted() -> Scorer:
    with np.load(FITTED) as saved:
        arrays = (saved[name] for name in ("centres", "examples", "weights", "is_crisis"))
        centres, examples, weights, is_crisis = arrays
        return Scorer(centres, examples, weights, is_crisis, str(saved["digest"]))
