"""Waiting for jobs to end, with one query however many callers wait."""

import logging
import threading
import time
from uuid import UUID

from django.db import Error as DatabaseError
from django.db import connection

from holistic.jobs.models import Job

POLL_SECONDS = 0.04
MAX_WAITERS = 400

logger = logging.getLogger(__name__)


class Watcher:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiters: dict[threading.Event, UUID] = {}
        self._polling = False

    def wait(self, job_id: UUID, seconds: float) -> None:
        """Return once the job has ended or the time is up; past `MAX_WAITERS`, at once."""
        ended = threading.Event()
        with self._lock:
            if len(self._waiters) >= MAX_WAITERS:
                return
            self._waiters[ended] = job_id
            if not self._polling:
                self._polling = True
                threading.Thread(target=self._poll, name="watcher", daemon=True).start()
        if not connection.in_atomic_block:
            # Otherwise waiting callers would use up PostgreSQL's connections.
            connection.close()
        ended.wait(seconds)
        with self._lock:
            del self._waiters[ended]

    def _poll(self) -> None:
        while waiters := self._current():
            try:
                jobs = Job.objects.filter(pk__in=set(waiters.values())).unfinished()
                unfinished = set(jobs.values_list("pk", flat=True))
            except DatabaseError as error:
                logger.warning("Waiting callers can't see their jobs: %s", error)
                connection.close()
                time.sleep(1)
                continue
            for ended, job_id in waiters.items():
                if job_id not in unfinished:
                    ended.set()
            time.sleep(POLL_SECONDS)
        connection.close()

    def _current(self) -> dict[threading.Event, UUID]:
        with self._lock:
            self._polling = bool(self._waiters)
            return dict(self._waiters)


wait_for = Watcher().wait
