"""Evidence recall@10: `python -m benchmarks.recall_quality DATA_FOLDER [--fit]`.

It reads `conversations/*.json`, each `{messages, questions: [{question, evidence}]}`. A question
scores the share of its evidence that is among the first ten results. `--fit` also prints the
weights that fit all the conversations.
"""

import argparse
import json
import sys
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean

import numpy as np

from benchmarks.harness.caller import django_here
from benchmarks.recall_fitting import Sample, fit
from holistic.llm import embeddings
from memory.recall.ranking import scores
from memory.recall.ranking.index import Floats, Index

TOP = 10
PRODUCT, HELD_OUT = "Recall, as shipped", "Recall, fitted on the other conversations"
TARGETS = {PRODUCT: 0.82, HELD_OUT: 0.80}
NOW = datetime.now(UTC)


@dataclass(frozen=True)
class Conversation:
    index: Index
    answers: list[set[int]]
    recalled: list[list[int]]
    relevance: list[scores.Relevance]
    relevance_by_words: list[scores.Relevance]

    def shares(self, results: list[list[int]]) -> list[float]:
        pairs = zip(self.answers, results, strict=True)
        return [len(wanted.intersection(found)) / len(wanted) for wanted, found in pairs]

    def shares_by(self, scored: list[Floats]) -> list[float]:
        return self.shares([list(dict(scores.best(self.index, each, TOP))) for each in scored])

    def samples(self) -> list[Sample]:
        """Each question with embeddings and without, since one set of weights serves both."""
        ids, blank = self.index.messages["id"], np.zeros(self.index.size)
        answers = [np.isin(ids, list(wanted)) / len(wanted) for wanted in self.answers]
        samples = []
        for questions in (self.relevance, self.relevance_by_words):
            rows = [
                [each.signals.get(name, blank) for name in scores.WEIGHTS] for each in questions
            ]
            signals = np.ascontiguousarray(np.swapaxes(rows, 1, 2), np.float32)
            samples.append(Sample(signals, np.array(answers, np.float32)))
        return samples


def load(path: Path) -> Conversation:
    """Import it and ask its questions, through the product's own job and `recall`."""
    from holistic.accounts.actors import SYSTEM
    from holistic.accounts.models import Member
    from holistic.jobs.runner import run_here
    from memory.messages.importing import MessageImport, queue_import
    from memory.recall.index_cache import index_for
    from memory.recall.search import recall

    data = json.loads(path.read_bytes())
    member = Member.objects.create(user_id=path.stem, timezone="UTC")
    run_here(
        queue_import(actor=SYSTEM, member=member, file=MessageImport.model_validate(data).as_file())
    )
    ids = dict(member.messages.values_list("external_id", "pk"))
    asked = [question["question"] for question in data["questions"]]
    index, vectors = index_for(member), embeddings.embed(asked)
    if vectors is None:
        sys.exit(embeddings.unavailable())
    found = [recall(member=member, query=text, now=NOW, limit=TOP).hits for text in asked]
    return Conversation(
        index,
        [{ids[name] for name in question["evidence"]} for question in data["questions"]],
        [[hit.message.pk for hit in hits] for hits in found],
        [scores.gather(index, text, vector=vectors[at], now=NOW) for at, text in enumerate(asked)],
        [scores.gather(index, text, vector=None, now=NOW) for text in asked],
    )


def fitted(conversations: list[Conversation]) -> dict[str, float]:
    weights = fit([sample for each in conversations for sample in each.samples()])
    return {name: round(float(w), 2) for name, w in zip(scores.WEIGHTS, weights, strict=True)}


def measure(one: Conversation, others: list[Conversation]) -> dict[str, list[float]]:
    shares = {
        "Embeddings alone": one.shares_by([each.signals["meaning"] for each in one.relevance]),
        "BM25 alone": one.shares_by([each.signals["words"] for each in one.relevance]),
        "Recall, with no embeddings": one.shares_by(
            list(map(scores.weigh, one.relevance_by_words))
        ),
        PRODUCT: one.shares(one.recalled),
    }
    if others:
        weights = fitted(others)
        shares[HELD_OUT] = one.shares_by([scores.weigh(each, weights) for each in one.relevance])
    return shares


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--fit", action="store_true")
    options = parser.parse_args()
    paths = sorted((options.data / "conversations").glob("*.json"))
    if not paths:
        parser.error(f"There is no conversations/*.json in {options.data}.")
    with django_here():
        talks = [load(path) for path in paths]
    results = [measure(one, [other for other in talks if other is not one]) for one in talks]
    print(f"{sum(len(one.answers) for one in talks)} questions; overall, then by conversation")
    overall = {name: mean(s for result in results for s in result[name]) for name in results[0]}
    for name, figure in overall.items():
        print(f"{name:<42} {figure:.3f}  ", *(f"{mean(result[name]):.3f}" for result in results))
    if options.fit:
        print(fitted(talks))
    if missed := [name for name, least in TARGETS.items() if overall.get(name, 1) < least]:
        sys.exit(f"Below target: {', '.join(missed)}")


if __name__ == "__main__":
    main()
