"""Chooses the next document to read, so that no call slot is idle and few calls are wasted."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from formulas.runs.early_stop import SubjectProgress
from formulas.runs.model_calls import ModelCalls
from formulas.runs.subjects_to_read import Candidate

# Subjects that share a text share its call, so more of them than slots may be open.
OPEN_PER_SLOT = 4


class CallOrder:
    """Slots go to different subjects first, since a second call for one may prove needless."""

    def __init__(self, subjects: Iterable[SubjectProgress], calls: ModelCalls) -> None:
        self._calls = calls
        self._upcoming = iter(subjects)
        self._open: list[SubjectProgress] = []
        self._waiters: defaultdict[str, list[tuple[SubjectProgress, Candidate]]] = defaultdict(list)
        self._closed_documents = 0

    def finished_subjects(self, progress: Callable[[int], None]) -> Iterator[SubjectProgress]:
        while True:
            if self._calls.has_room and (reading := self._next()):
                if reading.wants_more:
                    self._read(reading, reading.waiting.popleft())
            elif self._waiters:
                self._collect()
            else:
                return
            for done in [i for i in self._open if not i.in_flight and not i.wants_more]:
                self._open.remove(done)
                self._closed_documents += done.offered
                yield done
            read = sum(i.offered - len(i.waiting) - i.in_flight for i in self._open)
            progress(self._closed_documents + read)

    def _next(self) -> SubjectProgress | None:
        wanting = (reading for reading in self._open if reading.wants_more)
        idlest = min(wanting, key=lambda reading: reading.in_flight, default=None)
        if idlest and not idlest.in_flight:
            return idlest
        may_open = len(self._open) < OPEN_PER_SLOT * self._calls.slots
        if may_open and (reading := next(self._upcoming, None)):
            self._open.append(reading)
            return reading
        return idlest

    def _read(self, reading: SubjectProgress, candidate: Candidate) -> None:
        outcome = None if candidate.key in self._waiters else self._calls.start(candidate)
        if outcome is None:
            reading.in_flight += 1
            self._waiters[candidate.key].append((reading, candidate))
        else:
            reading.take(candidate, outcome)

    def _collect(self) -> None:
        key, outcome = self._calls.next_finished()
        for reading, candidate in self._waiters.pop(key):
            reading.in_flight -= 1
            reading.take(candidate, outcome)
