"""What to read next, and when to stop. The same answers always lead to the same choices."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from formulas.runs.search.missed import Missed
from formulas.runs.search.ranking import Positions, Ranker

SMALLEST_BATCH = 32
# Batches grow to this share of the documents, so a larger dataset takes few more of them.
LARGEST_BATCH_SHARE = 0.01
RANKED_BETWEEN_SAMPLES = 8
# The best-ranked documents have run dry at this multiple of the rate that may be left unread.
DRY = 3
# Stopping at the first estimate that is good enough favours lucky samples, and would fall short
# on average. So the run aims to miss only this share of what it may.
AIM = 0.7
MOST_EXAMPLES = 2_000
# Few matches of a good filter are irrelevant, so some unread documents stand in for those.
PRESUMED_IRRELEVANT = 100


class Search:
    """Documents are positions in the ranker. Call `next_batch` and `record` in turn."""

    def __init__(
        self,
        ranker: Ranker,
        *,
        unread: Sequence[int],
        known: Mapping[int, bool],
        recall: float,
        seed: int = 0,
    ) -> None:
        """`known` says which documents are relevant. The ranker's last is the seed's own words."""
        topic = ranker.size - 1
        self.missed = Missed(len(unread))
        self._ranker, self._recall, self._topic = ranker, recall, topic
        self._known = dict(known)
        self._is_unread = np.zeros(topic, bool)
        self._is_unread[list(unread)] = True
        # Samples have an order of their own, which the ranking must never see.
        self._lots = np.argsort(np.random.default_rng([seed, 0]).random(topic))
        self._chance = np.random.default_rng([seed, 1])
        self._largest = len(unread) * LARGEST_BATCH_SHARE
        self._batch: list[int] = []
        self._is_sample = False
        self._ranked_in_a_row = self._samples_due = self._dry_batches = 0

    def next_batch(self) -> list[int]:
        """Empty when enough has been found."""
        self._is_sample = self._samples_due > 0
        size = int(max(SMALLEST_BATCH, min(len(self._known) / 4, self._largest)))
        if self._is_done():
            self._batch = []
        elif self._is_sample:
            self._batch = self._lots[self._is_unread[self._lots]][:size].tolist()
        else:
            self._batch = self._ranked()[:size].tolist()
        return self._batch

    def record(self, answers: Mapping[int, bool]) -> None:
        """Take the batch's answers, and any others. `give_up` those of it that have none."""
        hits = sum(answers.get(at, False) for at in self._batch)
        if self._is_sample:
            self.missed.sample(sum(at in answers for at in self._batch), hits)
        self.add(answers)
        self._plan(hits)

    def add(self, answers: Mapping[int, bool]) -> None:
        """Take answers for unread documents that are no random sample."""
        self._known |= answers
        self._is_unread[list(answers)] = False
        self.missed.remove(len(answers), sum(answers.values()))

    def give_up(self, positions: Iterable[int]) -> None:
        unread = [at for at in positions if self._is_unread[at]]
        self._is_unread[unread] = False
        self.missed.give_up(len(unread))

    def _may_miss(self) -> float:
        return sum(self._known.values()) * (1 - self._recall) / self._recall

    def _is_done(self) -> bool:
        missed = self.missed
        is_enough = missed.sampled > 0 and missed.estimate() <= AIM * self._may_miss()
        return is_enough or not missed.unread

    def _plan(self, hits: int) -> None:
        """Read by rank while that pays, and sample ever more once it does not."""
        if self._is_sample:
            self._samples_due -= 1
            self._ranked_in_a_row = 0
        else:
            self._ranked_in_a_row += 1
            is_dry = hits / len(self._batch) * self.missed.unread <= DRY * self._may_miss()
            self._dry_batches = self._dry_batches + 1 if is_dry else 0
            self._samples_due = self._dry_batches or self._ranked_in_a_row // RANKED_BETWEEN_SAMPLES

    def _ranked(self) -> Positions:
        unread = np.flatnonzero(self._is_unread)
        read = np.fromiter(self._known, np.intp)
        is_relevant = np.fromiter(self._known.values(), bool)
        relevant = np.append(self._some(read[is_relevant], MOST_EXAMPLES), self._topic)
        others = self._some(read[~is_relevant], MOST_EXAMPLES)
        presumed = self._some(unread, max(0, PRESUMED_IRRELEVANT - len(others)))
        scores = self._ranker.scores(unread, relevant=relevant, others=np.append(others, presumed))
        return unread[np.argsort(-scores, kind="stable")]

    def _some(self, positions: Positions, most: int) -> Positions:
        return self._chance.permutation(np.sort(positions))[:most]
