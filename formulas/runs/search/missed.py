"""How many relevant documents are still unread, judged by random samples of the unread.

Each possible total of relevant documents implies a rate for each sample, given what had been found
by then. So all samples count, however much was read by rank between them, and none can be dropped
for being unlucky.

The estimate is the mean of the totals, weighted by their likelihood. The bounds are a confidence
sequence: a total is ruled out when bets against it have multiplied their stake by `ODDS`. Bets
against the true total are at best fair, so by Ville's inequality they reach that with a chance of
at most 1 / `ODDS`, however often one looks and whenever one stops.
"""

import numpy as np

from formulas.runs.search.ranking import Floats

# 2.5% on each side.
ODDS = 40
_TINY = 1e-12


class Missed:
    def __init__(self, unread: int) -> None:
        self.unread = unread
        self.sampled = 0
        # Each has an entry for 0, 1, 2… relevant documents among the unread, as a logarithm.
        self._likelihood, self._too_many, self._too_few = np.zeros((3, unread + 1))

    def sample(self, size: int, hits: int) -> None:
        """Weigh a random sample of the unread. `remove` it afterwards."""
        counts = np.arange(self.unread + 1)
        rates = np.clip(counts / self.unread, _TINY, 1 - _TINY)
        # Any guess that is made before the sample is seen gives a fair bet. This one favours few.
        guess = np.average(rates, weights=self._weights() / (counts + 1))
        fit = hits * np.log(rates) + (size - hits) * np.log1p(-rates)
        won = hits * np.log(guess) + (size - hits) * np.log1p(-guess) - fit
        self._likelihood += fit
        self._too_many += np.where(rates > guess, won, 0)
        self._too_few += np.where(rates < guess, won, 0)
        self.sampled += size

    def remove(self, size: int, hits: int) -> None:
        """Take out documents that were read, in whatever way they were chosen."""
        self.unread -= size
        left = slice(hits, hits + self.unread + 1)
        self._likelihood = self._likelihood[left]
        self._too_many, self._too_few = self._too_many[left], self._too_few[left]

    def give_up(self, size: int) -> None:
        """Take out documents that will not be read.

        Earlier samples counted the relevant ones among them, and so overstate what is left. That
        keeps the upper bound true, but no lower bound can be given any more.
        """
        if size:
            self.remove(size, 0)
            if self.sampled:
                self._too_few[:] = -np.inf

    def estimate(self) -> float:
        """It errs high: a sample of a tenth that finds nothing puts about nine in the rest."""
        return float(np.average(np.arange(self.unread + 1), weights=self._weights()))

    def bounds(self) -> tuple[int, int]:
        possible = np.flatnonzero(np.maximum(self._too_many, self._too_few) < np.log(ODDS))
        return (int(possible[0]), int(possible[-1])) if len(possible) else (0, self.unread)

    def _weights(self) -> Floats:
        return np.asarray(np.exp(self._likelihood - self._likelihood.max()))
