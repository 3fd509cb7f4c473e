"""A dataset while it is being read: the filter's matches, then as much of the rest as is needed."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from formulas.models import Reading, Run
from formulas.runs.call_order import CallOrder
from formulas.runs.coverage import Coverage, Sampled, coverage_of
from formulas.runs.early_stop import SubjectProgress
from formulas.runs.model_calls import ModelCalls
from formulas.runs.select_documents import READ_WHOLE, Selection
from formulas.runs.subjects_to_read import Candidate, Subject
from holistic.jobs.context import OnProgress

# A smaller subject's totals are added up again for each batch, so many subjects fit in memory.
KEPT_FROM_DOCUMENTS = 50


class DatasetProgress:
    def __init__(
        self, run: Run, selection: Selection, calls: ModelCalls, progress: OnProgress
    ) -> None:
        self._run, self._selection, self._calls, self._progress = run, selection, calls, progress
        self._documents = selection.documents
        self._open = {subject.name: subject for subject in selection.subjects}
        self._settled: set[str] = set()
        self._kept: dict[str, SubjectProgress] = {}
        self._offered = 0
        self._sampled = Sampled()
        self._cut_short = ""

    def finished_subjects(self) -> Iterator[Subject]:
        yield from self._read((each, each.candidates) for each in self._selection.subjects)
        rest = [at for at, each in enumerate(self._documents) if not each.passes]
        if len(rest := self._wanted(rest)) > READ_WHOLE and self._selection.is_searched:
            yield from self._search(rest)
        else:
            yield from self._read_batch(rest)
        for subject in list(self._open.values()):
            yield self._close(subject)

    def coverage(self) -> Coverage:
        answers = [self._answer(at) for at in range(len(self._documents))]
        unread = [each for each, said in zip(self._documents, answers, strict=True) if said is None]
        return coverage_of(
            documents=len(answers),
            read=len(answers) - len(unread),
            relevant=answers.count(True),
            not_needed=sum(each.subject.name in self._settled for each in unread),
            sampled=self._sampled,
            cut_short=self._cut_short,
        )

    def _search(self, rest: list[int]) -> Iterator[Subject]:
        """Stored answers don't steer it, so a repeated run asks for the very same documents."""
        from formulas.runs.search.choosing import Search
        from formulas.runs.search.ranking import Ranker
        from formulas.runs.search.topic import topic_words

        words = [*(each.words for each in self._documents), topic_words(self._run.version.formula)]
        known = self._answers(at for at, each in enumerate(self._documents) if each.passes)
        ranker = Ranker(words, self._selection.vectors)
        search = Search(ranker, unread=rest, known=known, recall=self._run.recall)
        same_text, of_subject = defaultdict(list), defaultdict(list)
        for at in rest:
            same_text[self._documents[at].candidate.key].append(at)
            of_subject[self._documents[at].subject.name].append(at)

        def with_copies(batch: Iterable[int]) -> list[int]:
            keys = (self._documents[at].candidate.key for at in batch)
            return self._wanted(at for key in keys for at in same_text.pop(key, ()))

        def read(batch: list[int], record: Callable[[dict[int, bool]], None]) -> list[Subject]:
            closed = list(self._read_batch(batch))
            # Half a sample is no sample.
            (search.add if self._cut_short else record)(self._answers(batch))
            search.give_up(at for subject in closed for at in of_subject[subject.name])
            search.give_up(() if self._cut_short else batch)
            return closed

        while not self._cut_short and (batch := search.next_batch()):
            yield from read(with_copies(batch), search.record)
        # What other runs have paid for is evidence too.
        yield from read(with_copies(self._answers(rest)), search.add)
        missed = search.missed
        self._sampled = Sampled(missed.sampled, missed.unread, missed.estimate(), missed.bounds())

    def _wanted(self, positions: Iterable[int]) -> list[int]:
        return [at for at in positions if self._documents[at].subject.name in self._open]

    def _answer(self, at: int) -> bool | None:
        """Whether a document is relevant, if that is known."""
        candidate = self._documents[at].candidate
        if candidate.source != Reading.Source.UNREAD:
            return candidate.fields is not None
        stored = self._calls.cache.get(candidate.key)
        return None if stored is None else stored.fields is not None

    def _answers(self, positions: Iterable[int]) -> dict[int, bool]:
        return {at: answer for at in positions if (answer := self._answer(at)) is not None}

    def _read_batch(self, batch: list[int]) -> Iterator[Subject]:
        chosen: defaultdict[str, list[Candidate]] = defaultdict(list)
        for at in batch:
            chosen[self._documents[at].subject.name].append(self._documents[at].candidate)
        yield from self._read((self._open[name], each) for name, each in chosen.items())
        if any(self._answer(at) is None for at in self._wanted(batch)):
            self._cut_short = self._calls.why_closed

    def _read(self, chosen: Iterable[tuple[Subject, list[Candidate]]]) -> Iterator[Subject]:
        """Read these documents, and give the subjects that need no more."""
        before, total = self._offered, len(self._documents)
        order = CallOrder((self._offer(*each) for each in chosen), self._calls)
        for done in order.finished_subjects(lambda count: self._progress(before + count, total)):
            if done.is_settled:
                self._settled.add(done.subject.name)
            if done.is_settled or not done.subject.rest:
                yield self._close(done.subject)
            elif len(done.subject.candidates) + len(done.subject.rest) >= KEPT_FROM_DOCUMENTS:
                self._kept[done.subject.name] = done

    def _offer(self, subject: Subject, candidates: list[Candidate]) -> SubjectProgress:
        reading = self._kept.pop(subject.name, None) or SubjectProgress(self._run, subject)
        reading.offer(candidates, self._calls.cache)
        self._offered += len(candidates)
        return reading

    def _close(self, subject: Subject) -> Subject:
        """An early stop allows for all the rest. Otherwise what was not tried is filtered out."""
        del self._open[subject.name]
        is_settled = subject.name in self._settled
        counted = [each for each in subject.rest if is_settled or self._calls.has_tried(each.key)]
        subject.filtered_out = len(subject.rest) - len(counted)
        subject.candidates, subject.rest = subject.candidates + counted, []
        return subject
