"""What a job's handler holds while it runs."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from datetime import timedelta
from typing import IO, Any, TypeVar

from django.db import connection, transaction
from django.utils import timezone

from holistic.accounts.actors import Actor
from holistic.accounts.members import lock_member
from holistic.accounts.models import Member
from holistic.errors import NotFound
from holistic.jobs.ending import end_job
from holistic.jobs.models import Job, JobQuerySet, Status
from holistic.jobs.uploads import open_upload

LEASE = timedelta(seconds=30)
PROGRESS_EVERY_SECONDS = 0.25

Result = TypeVar("Result")
OnProgress = Callable[[int, int], None]


class JobLost(BaseException):
    """The job was cancelled, erased or given to another worker.

    Not an Exception, so that a handler's own error handling can't swallow it and carry on.
    """


class JobContext:
    """One attempt at a job. It can write only while its claim stands."""

    def __init__(self, job: Job, on_progress: OnProgress | None = None) -> None:
        self.job = job
        self.lost = threading.Event()
        self.active_at = time.monotonic()
        self._on_progress = on_progress
        self._reported_at = 0.0

    @property
    def actor(self) -> Actor:
        return self.job.actor

    @property
    def member(self) -> Member:
        if self.job.member is None:
            raise ValueError(f"{self.job} was queued with no member.")
        return self.job.member

    def check(self) -> None:
        """Stop if the job is known to be lost. It makes no query, so any thread may call it."""
        if self.lost.is_set():
            raise JobLost
        self.active_at = time.monotonic()

    def update(self, **fields: Any) -> None:
        """Renew the lease and change the job's row, or raise JobLost."""
        if not self._held().update(**{"lease_until": timezone.now() + LEASE, **fields}):
            self.lost.set()
            raise JobLost

    def _held(self) -> JobQuerySet:
        return Job.objects.filter(pk=self.job.pk, status=Status.RUNNING, claim=self.job.claim)

    def progress(self, done: int, total: int) -> None:
        self.check()
        self.job.done, self.job.total = done, total
        if self._on_progress:
            self._on_progress(done, total)
        if self.active_at - self._reported_at >= PROGRESS_EVERY_SECONDS:
            self._reported_at = self.active_at
            self.update(done=done, total=total)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction that happens only if this attempt still owns the job."""
        with transaction.atomic():
            # Erasure takes the job with the member, and the update then finds it gone.
            with suppress(NotFound):
                if self.job.member:
                    lock_member(self.job.member)
            # This locks the row, so a cancel or the sweep waits for the commit.
            self.update()
            yield
            if not self.job.ended:
                self.update()

    def finish(self, result: Result) -> Result:
        """Succeed. Call it inside `writing()`, and the work and its ending commit together."""
        # What a member asked for now lives in what was made, where they can delete it.
        given: dict[str, Any] = {"input": {}} if self.job.member_id else {}
        self.end(Status.SUCCEEDED, reference=result, done=self.job.total, **given)
        return result

    def end(self, status: Status, **fields: Any) -> None:
        fields = {"done": self.job.done, "total": self.job.total, **fields}
        with nullcontext() if connection.in_atomic_block else self.writing():
            if not end_job(self.job, status, among=self._held(), **fields):
                self.lost.set()
                raise JobLost

    def upload(self) -> AbstractContextManager[IO[bytes]]:
        """The file that came with the job. Its name is `job_context.job.upload_name`."""
        return open_upload(self.job, self.check)


current_job: ContextVar[JobContext | None] = ContextVar("current_job", default=None)
