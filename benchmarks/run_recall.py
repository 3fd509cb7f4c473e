"""What a run finds, what it says that it found, and how many calls that takes.

python -m benchmarks.run_recall DATA_FOLDER [--recall 0.95] [--runs 20]

A perfect reader answers the product's own search, with no database in between. The reviews about
a topic are thinned to a share of the whole, afresh for each run.
"""

import argparse
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mean

import numpy as np

from benchmarks.harness.topic_seed import reviews, topic_seed
from formulas.language import load
from formulas.runs.filter.keywords import Keywords, word_codes
from formulas.runs.search.choosing import Search
from formulas.runs.search.ranking import Ranker
from formulas.runs.search.topic import topic_vector, topic_words
from holistic.llm import embeddings
from holistic.llm.embeddings import Vectors
from holistic.text.words import stems

SHARES = (0.01, 0.05, 0.2)
LEAST_HELD = 0.9


@dataclass(frozen=True)
class Corpus:
    """`words` and `vectors` end with the seed's own."""

    relevant: list[bool]
    matched: list[bool]
    words: list[bytes]
    vectors: "Vectors | None" = None


def corpus_of(folder: Path, topic: str, keyword: str) -> Corpus:
    if reason := embeddings.await_model():
        sys.exit(reason)
    rows = [each for each in reviews(folder) if each[topic] in ("Positive", "Negative", "unknown")]
    texts, formula = [each["text"] for each in rows], load(topic_seed(topic, [keyword]))
    return Corpus(
        relevant=[each[topic] != "unknown" for each in rows],
        matched=[bool(Keywords([keyword]).hits(stems(text))) for text in texts],
        words=[*(word_codes(stems(text)) for text in texts), topic_words(formula)],
        vectors=np.vstack([embeddings.require(texts), topic_vector(formula)]),
    )


def unpredictable(corpus: Corpus) -> Corpus:
    """With its labels shuffled, neither the keyword nor any other word says what is relevant."""
    shuffled = np.random.default_rng(0).permutation(corpus.relevant).tolist()
    return replace(corpus, relevant=shuffled, vectors=None)


def trial(corpus: Corpus, share: float, recall: float, seed: int) -> dict[str, float]:
    chance, is_relevant = np.random.default_rng(seed), np.array(corpus.relevant)
    yes, no = (chance.permutation(np.flatnonzero(each)) for each in (is_relevant, ~is_relevant))
    total = min(len(yes), round(len(no) * share / (1 - share)))
    kept = sorted([*yes[:total], *no[: round(total * (1 - share) / share)]])
    truth = is_relevant[kept].tolist()
    read = {at: truth[at] for at, row in enumerate(kept) if corpus.matched[row]}
    vectors = None if corpus.vectors is None else corpus.vectors[[*kept, -1]]
    ranker = Ranker([corpus.words[row] for row in (*kept, -1)], vectors)
    unread = [at for at in range(len(kept)) if at not in read]
    search = Search(ranker, unread=unread, known=read, recall=recall, seed=seed)
    while batch := search.next_batch():
        search.record(answers := {at: truth[at] for at in batch})
        read |= answers
    found, (fewest, most) = sum(read.values()), search.missed.bounds()
    return {
        "documents": len(kept),
        "relevant": total,
        "recall": found / total,
        "estimate": found / (found + search.missed.estimate()),
        "low": found / (found + most),
        "held": fewest <= total - found <= most,
        "calls": len(read),
    }


def report(name: str, corpus: Corpus, recall: float, runs: int) -> bool:
    met = True
    for share in SHARES:
        trials = [trial(corpus, share, recall, seed) for seed in range(runs)]
        usual = {key: mean(each[key] for each in trials) for key in trials[0]}
        print(
            f"{name}, {usual['relevant']:.0f} of {usual['documents']:.0f} relevant: "
            f"recall {usual['recall']:.3f}, estimated {usual['estimate']:.3f}, "
            f"interval from {usual['low']:.2f} held in {usual['held'] * runs:.0f} of {runs}; "
            f"{usual['calls']:.0f} calls, {usual['calls'] / usual['documents']:.0%} of all, "
            f"{usual['calls'] / usual['relevant']:.1f} for each relevant",
            flush=True,
        )
        met &= usual["recall"] >= recall and usual["held"] >= LEAST_HELD
    return met


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--recall", type=float, default=0.95)
    parser.add_argument("--runs", type=int, default=20)
    asked = parser.parse_args()
    noise = corpus_of(asked.folder, "noise", "loud")
    cases = {
        "Noise": noise,
        "Noise, by words alone": replace(noise, vectors=None),
        "Ambiance": corpus_of(asked.folder, "ambiance", "decor"),
        "Shuffled labels": unpredictable(noise),
    }
    met = [report(name, corpus, asked.recall, asked.runs) for name, corpus in cases.items()]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
