"""Keeping every call slot busy while wasting as few calls as possible."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from formulas.models import Run
from formulas.runs.early_stop import Inquiry
from formulas.runs.model_calls import Calls
from formulas.runs.subjects import Candidate, Subject

# Subjects that share a text share its call, so more of them than slots may be open.
OPEN_PER_SLOT = 4


class Schedule:
    """Slots go to different subjects first, since a second call for one may prove needless."""

    def __init__(self, run: Run, subjects: Iterable[Subject], calls: Calls) -> None:
        self._calls = calls
        self._upcoming = (Inquiry(run, subject, calls.cache) for subject in subjects)
        self._open: list[Inquiry] = []
        self._waiters: defaultdict[str, list[tuple[Inquiry, Candidate]]] = defaultdict(list)
        self._closed_documents = 0

    def finished_subjects(self, progress: Callable[[int], None]) -> Iterator[Subject]:
        while True:
            if self._calls.has_room and (inquiry := self._next()):
                if inquiry.wants_more:
                    self._read(inquiry, inquiry.waiting.popleft())
            elif self._waiters:
                self._collect()
            else:
                return
            for done in [i for i in self._open if not i.in_flight and not i.wants_more]:
                self._open.remove(done)
                self._closed_documents += len(done.subject.candidates)
                yield done.subject
            read = sum(len(i.subject.candidates) - len(i.waiting) - i.in_flight for i in self._open)
            progress(self._closed_documents + read)

    def _next(self) -> Inquiry | None:
        wanting = (inquiry for inquiry in self._open if inquiry.wants_more)
        idlest = min(wanting, key=lambda inquiry: inquiry.in_flight, default=None)
        if idlest and not idlest.in_flight:
            return idlest
        may_open = len(self._open) < OPEN_PER_SLOT * self._calls.slots
        if may_open and (inquiry := next(self._upcoming, None)):
            self._open.append(inquiry)
            return inquiry
        return idlest

    def _read(self, inquiry: Inquiry, candidate: Candidate) -> None:
        outcome = None if candidate.key in self._waiters else self._calls.start(candidate)
        if outcome is None:
            inquiry.in_flight += 1
            self._waiters[candidate.key].append((inquiry, candidate))
        else:
            inquiry.take(candidate, outcome)

    def _collect(self) -> None:
        key, outcome = self._calls.next_finished()
        for inquiry, candidate in self._waiters.pop(key):
            inquiry.in_flight -= 1
            inquiry.take(candidate, outcome)
