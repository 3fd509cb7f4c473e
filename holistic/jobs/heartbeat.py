"""Keeping a running job's lease alive, and noticing when it stalls."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection

from holistic.errors import Problem
from holistic.jobs.context import JobContext, JobLost
from holistic.jobs.models import Status
from holistic.metrics.counting import save_counts

BEAT_SECONDS = 2.0

logger = logging.getLogger(__name__)


def stall_limit() -> float:
    """Seconds that a job may go with no progress and no new model call."""
    return 600 + 2 * settings.HOLISTIC_LLM_TIMEOUT


@contextmanager
def heartbeat(job_context: JobContext, on_stall: Callable[[], None] | None) -> Iterator[None]:
    over = threading.Event()

    def beat() -> None:
        with suppress(JobLost):
            while not over.wait(BEAT_SECONDS):
                try:
                    _beat_once(job_context, on_stall)
                except DatabaseError as error:
                    logger.warning("Job %s could not renew its lease: %s", job_context.job, error)
                    connection.close()
        connection.close()

    threading.Thread(target=beat, name="heartbeat", daemon=True).start()
    try:
        yield
    finally:
        over.set()


def _beat_once(job_context: JobContext, on_stall: Callable[[], None] | None) -> None:
    if on_stall and time.monotonic() - job_context.active_at > stall_limit():
        detail = f"The job made no progress for {stall_limit():.0f} seconds."
        job_context.end(
            Status.FAILED, error=Problem(detail, code="job_stalled", status=504).as_dict()
        )
        on_stall()
    job_context.update(done=job_context.job.done, total=job_context.job.total)
    save_counts()
