"""Fitting recall's weights: a softmax over each conversation's messages, by Newton's method."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from memory.recall.ranking.index import Floats

RIDGE = 0.5
STEPS = 9


@dataclass(frozen=True)
class Sample:
    signals: Floats
    """By question, message and signal."""
    answers: Floats
    """By question and message. Each question's evidence shares a total of 1."""


def fit(samples: Sequence[Sample]) -> Floats:
    count = samples[0].signals.shape[2]
    weights = np.zeros(count, np.float32)
    for _ in range(STEPS):
        slope, curve = RIDGE * weights, RIDGE * np.eye(count)
        for sample in samples:
            chances = np.exp(_log_chances(sample, weights))
            flat = sample.signals.reshape(-1, count)
            expected = (chances[:, None] @ sample.signals)[:, 0]
            slope += (chances - sample.answers).ravel() @ flat
            curve += (flat * chances.reshape(-1, 1)).T @ flat - expected.T @ expected
        step = np.linalg.solve(curve, slope).astype(np.float32)
        # A whole step overshoots while the weights are far from their best.
        tries = [weights - step / 2**halvings for halvings in range(6)]
        weights = min(tries, key=lambda tried: _loss(samples, tried))
    return weights


def _log_chances(sample: Sample, weights: Floats) -> Floats:
    scores = sample.signals @ weights
    scores -= scores.max(axis=1, keepdims=True)
    return np.asarray(scores - np.log(np.exp(scores).sum(axis=1, keepdims=True)))


def _loss(samples: Sequence[Sample], weights: Floats) -> float:
    fits = sum(float((_log_chances(sample, weights) * sample.answers).sum()) for sample in samples)
    return RIDGE / 2 * float(weights @ weights) - fits
