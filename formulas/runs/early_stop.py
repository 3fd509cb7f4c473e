"""One subject while it is being read: what is known, and whether to read on."""

from collections import deque
from typing import Any

from formulas.models import EarlyStop, Extraction, Reading, Run
from formulas.runs.subjects_to_read import Candidate, Subject
from holistic.errors import Invalid


class SubjectProgress:
    """Its totals allow for every unread document, whether or not the filter matched it."""

    def __init__(self, run: Run, subject: Subject) -> None:
        self.subject = subject
        self.waiting: deque[Candidate] = deque()
        self.in_flight = self.offered = 0
        self._mode = run.early_stop
        self._stopped: bool | None = None
        documents = subject.candidates + subject.rest
        days = [candidate.date for candidate in documents]
        try:
            self._totals = run.version.formula.tally(days, context=subject.context, as_of=run.as_of)
        except Invalid:  # A faulty attribute: no call could help, and the verdict reports it.
            self._stopped = True
            return
        for candidate in documents:
            if candidate.source != Reading.Source.UNREAD:
                self._totals.add(candidate.fields, candidate.date)

    def offer(self, candidates: list[Candidate], cache: dict[str, Extraction]) -> None:
        """Queue documents to be read, unless the verdict is settled first."""
        self.offered = len(candidates)
        for candidate in [] if self._stopped else candidates:
            if (label := candidate.label) and label.complete:
                self._count(candidate, label.source, label.fields, [[0, candidate.length]])
            # Stored answers are counted first, unless the seed's stopping rule depends on order.
            elif candidate.key in cache and self._mode != EarlyStop.SEED:
                self.take(candidate, cache[candidate.key])
            else:
                self.waiting.append(candidate)

    @property
    def is_settled(self) -> bool:
        """Whether an early stop has made the unread documents needless."""
        if self._stopped is None:
            self._stopped = self._totals.unread > 0 and self._may_stop()
        return self._stopped

    @property
    def wants_more(self) -> bool:
        if not self.waiting or (self.in_flight and self._mode == EarlyStop.SEED):
            return False
        return not self.is_settled

    def take(self, candidate: Candidate, outcome: Extraction | str) -> None:
        """Count the model's answer, or note why there is none."""
        if isinstance(outcome, str):
            candidate.reason = outcome
        elif label := candidate.label:
            spans = outcome.spans or [[0, candidate.length]]
            self._count(candidate, label.source, label.over(outcome.fields), spans)
        else:
            self._count(candidate, Reading.Source.MODEL, outcome.fields, outcome.spans)

    def _count(
        self,
        candidate: Candidate,
        source: str,
        fields: dict[str, Any] | None,
        spans: list[list[int]],
    ) -> None:
        try:
            self._totals.add(fields, candidate.date)
        except Invalid as fault:
            candidate.reason = f"Its row can't be scored. {fault.detail}"
            return
        candidate.source, candidate.fields = source, fields
        candidate.spans = [] if fields is None else spans
        self._stopped = None

    def _may_stop(self) -> bool:
        try:
            if self._mode == EarlyStop.SEED:
                return self._totals.seed_stop() is not None
            return self._mode == EarlyStop.PROVEN and self._totals.outlook().decided
        except Invalid:  # For example an average of no rows. The verdict reports a lasting fault.
            return False
