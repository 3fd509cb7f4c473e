import numpy as np
import pytest

from formulas.runs.filter.keywords import word_codes
from formulas.runs.search.choosing import Search
from formulas.runs.search.missed import Missed
from formulas.runs.search.ranking import Ranker

SIZE = 1_000
BLANK = [b""] * (SIZE + 1)


def truth_of(relevant, seed=0):
    return (np.random.default_rng(seed).permutation(SIZE) < relevant).tolist()


def searched(ranker, truth, recall=0.95, seed=0):
    search, read = Search(ranker, unread=range(SIZE), known={}, recall=recall, seed=seed), {}
    while batch := search.next_batch():
        assert read.keys().isdisjoint(batch)
        search.record(answers := {at: truth[at] for at in batch})
        read |= answers
    return search.missed, read


@pytest.mark.parametrize(("relevant", "recall"), [(10, 0.95), (200, 0.95), (30, 0.7), (200, 0.7)])
def test_when_words_predict_nothing_the_recall_is_met_and_truly_told(relevant, recall):
    found, told, held = [], [], 0
    for seed in range(20):
        missed, read = searched(Ranker(BLANK), truth_of(relevant, seed), recall, seed)
        count, (fewest, most) = sum(read.values()), missed.bounds()
        found.append(count / relevant)
        told.append(count / (count + missed.estimate()))
        held += fewest <= relevant - count <= most
    assert min(np.mean(found), *told) >= recall
    assert np.mean(told) == pytest.approx(np.mean(found), abs=(1 - recall) / 4)
    assert held >= 18


@pytest.mark.parametrize("clue", ["words", "embeddings"])
def test_it_learns_from_its_answers(clue):
    truth = [*truth_of(200), False]
    ranker = Ranker([word_codes([f"w{at % 7}", "twinge" * yes]) for at, yes in enumerate(truth)])
    if clue == "embeddings":
        ranker = Ranker(BLANK, np.eye(2, dtype=np.float32)[list(map(int, truth))])
    _, read = searched(ranker, truth)
    assert sum(read.values()) == 200
    assert len(read) < SIZE / 2


def test_with_nothing_found_it_never_claims_to_have_found_enough():
    assert len(searched(Ranker(BLANK), truth_of(0))[1]) == SIZE


def test_a_sampled_document_with_no_answer_says_nothing_of_the_rest():
    search = Search(Ranker(BLANK), unread=range(SIZE - 1), known={SIZE - 1: True}, recall=0.1)
    while batch := search.next_batch():
        search.record({})
        search.give_up(batch)
    assert (search.missed.sampled, search.missed.unread) == (0, 0)


def test_an_empty_sample_of_a_tenth_leaves_room_for_many():
    missed = Missed(10_000)
    missed.sample(1_000, 0)
    missed.remove(1_000, 0)
    assert missed.estimate() == pytest.approx(9, abs=1)
    assert missed.bounds()[0] == 0
    assert missed.bounds()[1] >= 29  # What one look at this sample would allow, at 95%.


def test_the_bounds_hold_at_every_look_and_not_only_at_the_last():
    broken = 0
    for seed in range(100):
        missed, truth, holds = Missed(SIZE), truth_of(50, seed), True
        for start in range(0, 900, 50):
            missed.sample(50, hits := sum(truth[start : start + 50]))
            missed.remove(50, hits)
            fewest, most = missed.bounds()
            holds &= fewest <= sum(truth[start + 50 :]) <= most
        broken += not holds
        assert most < missed.unread / 2
    assert broken <= 5
