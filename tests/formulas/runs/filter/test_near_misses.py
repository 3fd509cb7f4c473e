import numpy as np

from formulas.runs.filter.near_misses import near_misses, topic_of

TOPIC = np.array([1, 0], dtype=np.float32)


def at(*cosines):
    return np.array([[c, (1 - c * c) ** 0.5] for c in cosines], dtype=np.float32)


def test_only_the_closest_share_of_the_rejected_passes():
    documents = at(0.9, 0.2, 0.7, 0.3, 0.2, 0.6, 0.5, 0.4, 0.3)
    assert near_misses(documents, [True] + [False] * 8, TOPIC) == {2, 5}


def test_an_unrelated_document_never_passes():
    assert near_misses(at(0.9, 0.05, 0.0), [True, False, False], TOPIC) == set()


def test_the_seed_alone_leads_when_no_keyword_matched():
    assert near_misses(at(0.2, 0.6), [False, False], TOPIC) == {1}


def test_a_seed_with_no_words_of_its_own_is_like_nothing():
    nothing = np.empty((0, 2), np.float32)
    assert (at(0.2, 0.6) @ topic_of(nothing, nothing)).tolist() == [0, 0]
