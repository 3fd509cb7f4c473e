"""A run's model calls: the budget, the cache, and what failed."""

import threading
from collections.abc import Iterable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from itertools import count
from typing import Self

from django.db import IntegrityError
from django.db.models import F

from formulas.dataset_lock import dataset_transaction
from formulas.models import Document, Extraction, Run
from formulas.runs.extraction.reader import MAX_DOCUMENT_CHARS, Reader
from formulas.runs.subjects_to_read import Candidate, Subject
from holistic.database.batches import batched
from holistic.errors import NotFound
from holistic.jobs.context import JobLost
from holistic.llm.failures import ModelFailure, ProviderError
from holistic.llm.pool import CallPool

# After this many documents in a row get no reply at all, the provider is taken to be down.
MAX_SILENT_DOCUMENTS = 20

NO_MODEL = "No model is set (HOLISTIC_LLM_MODEL), and it has no complete label."
NO_BUDGET = "The run reached max_calls."

Outcome = Extraction | str
"""The model's answer, or the reason why there is none."""


class BudgetSpent(Exception):
    pass


def cached(subjects: Iterable[Subject]) -> dict[str, Extraction]:
    keys = (
        candidate.key
        for subject in subjects
        for candidate in subject.candidates + subject.rest
        if not candidate.is_labelled
    )
    found: dict[str, Extraction] = {}
    for batch in batched(keys, 500):
        found |= Extraction.objects.only("fields", "spans").in_bulk(batch)
    return found


class ModelCalls:
    def __init__(self, run: Run, reader: Reader, cache: dict[str, Extraction]) -> None:
        self.cache = cache
        self._run, self._reader = run, reader
        self._pool: CallPool[str, Extraction] = CallPool()
        self.slots = self._pool.size
        self._failed: dict[str, str] = {}
        self._silent = 0
        # A resumed run that holds answers has had calls that did not fail.
        self._answered = bool(run.model_calls and cache and not run.error)
        self._too_long: set[str] = set()
        self._closed = "" if reader.has_model else NO_MODEL
        self._counting = threading.Lock()
        self._saved_calls = run.model_calls

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        with self._pool:
            # After a cancel, the calls in flight are paid for, so their answers are kept.
            while kind is JobLost and len(self._pool):
                with suppress(JobLost):
                    self.next_finished()

    @property
    def has_room(self) -> bool:
        return len(self._pool) < self.slots

    @property
    def why_closed(self) -> str:
        """Why no more calls can be made. It is empty while they can."""
        is_spent = self._run.max_calls is not None and self._run.model_calls >= self._run.max_calls
        if self._closed == NO_MODEL:
            return "No model is set."
        return self._closed or (NO_BUDGET if is_spent else "")

    @property
    def warnings(self) -> list[str]:
        found = []
        if self._failed:
            first = next(iter(self._failed.values()))
            found.append(f"Reading failed for {len(self._failed)} document(s). The first: {first}")
        if self._too_long:
            found.append(
                f"{len(self._too_long)} document(s) were too long to read, and need labels."
            )
        return found

    @property
    def error(self) -> str:
        if self._answered or not self._failed:
            return ""
        return f"Every model call failed. The first: {next(iter(self._failed.values()))}"

    def has_tried(self, key: str) -> bool:
        """Whether the text has an answer, or was to be read and could not be."""
        return key in self.cache or key in self._failed or key in self._too_long

    def start(self, candidate: Candidate) -> Outcome | None:
        """The outcome if it needs no call. Otherwise None, and `next_finished` will give it."""
        key = candidate.key
        if known := self.cache.get(key) or self._failed.get(key) or self._closed:
            return known
        if candidate.length > MAX_DOCUMENT_CHARS:
            self._too_long.add(key)
            return (
                f"It is too long: {candidate.length:,} characters, "
                f"and a call takes {MAX_DOCUMENT_CHARS:,}."
            )
        documents = Document.objects.only("subject", "text")
        if (document := documents.filter(pk=candidate.document_id).first()) is None:
            return "It has been deleted."
        try:
            self._spend()
        except BudgetSpent:
            return NO_BUDGET
        self._pool.submit(key, partial(self._read, document))
        self._save_count()  # After the call has left, so that it does not wait for the disk.
        return None

    def next_finished(self) -> tuple[str, Outcome]:
        """Wait for one call. Its answer is stored at once, so a crash can't lose it."""
        key, future = next(self._pool.completed())
        self._save_count()
        outcome = self._outcome(future)
        if isinstance(outcome, str):
            self._failed[key] = outcome
            return key, outcome
        # Another run may have stored it first, or its document may have been deleted meanwhile.
        with suppress(IntegrityError, NotFound), dataset_transaction(self._run.dataset):
            if Document.objects.filter(pk=outcome.document_id or 0).exists():
                outcome.save(force_insert=True)
        self.cache[key], self._answered = outcome, True
        return key, outcome

    def _outcome(self, future: Future[Extraction]) -> Outcome:
        silent, self._silent = self._silent, 0
        try:
            return future.result()
        except BudgetSpent:
            return f"Its first call failed. {NO_BUDGET}"
        except ModelFailure as failure:
            if isinstance(failure, ProviderError) and failure.code != "model_input_too_long":
                self._silent = silent + 1
            if self._silent >= MAX_SILENT_DOCUMENTS:
                self._closed = f"The run gave up on the provider. {failure.detail}"
            return failure.detail

    def _read(self, document: Document) -> Extraction:
        requests = count()

        def on_call() -> None:
            if next(requests):  # `start` paid for the first.
                self._spend()

        answer = self._reader.read(document.text, on_call=on_call)
        answer.document_id = document.pk
        answer.subject = "" if answer.member_id else document.subject
        return answer

    def _spend(self) -> None:
        """Every request counts, retries and repairs too."""
        with self._counting:
            if self._run.max_calls is not None and self._run.model_calls >= self._run.max_calls:
                raise BudgetSpent
            self._run.model_calls += 1

    def _save_count(self) -> None:
        """Add to the stored count, since a cancelled attempt may still be counting too."""
        if unsaved := self._run.model_calls - self._saved_calls:
            Run.objects.filter(pk=self._run.pk).update(model_calls=F("model_calls") + unsaved)
            self._saved_calls += unsaved
