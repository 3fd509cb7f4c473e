"""The seed's own words, which stand for a relevant document before any has been found."""

import numpy as np

from formulas.language import Formula
from formulas.runs.filter.keywords import word_codes
from holistic.llm import embeddings
from holistic.llm.embeddings import DIMENSIONS, Vectors
from holistic.text.words import stems


def topic_words(formula: Formula) -> bytes:
    return word_codes(stems(" ".join([*formula.seed.filter.keywords, *_descriptions(formula)])))


def topic_vector(formula: Formula, meanings: list[str] | None = None) -> Vectors:
    """One direction for a seed, from its keywords and its fields' descriptions alike."""
    meanings = _descriptions(formula) if meanings is None else meanings
    lists = filter(None, (formula.seed.filter.keywords, meanings))
    parts = [_unit(embeddings.require(texts).mean(axis=0)) for texts in lists]
    return _unit(np.sum(parts, axis=0)) if parts else np.zeros(DIMENSIONS, np.float32)


def _descriptions(formula: Formula) -> list[str]:
    fields = formula.fields
    return [text for each in fields for text in (each.description, *each.values.values()) if text]


def _unit(vector: Vectors) -> Vectors:
    return vector / np.float32(np.linalg.norm(vector) or 1)
