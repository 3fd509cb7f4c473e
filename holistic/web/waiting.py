"""Waiting for jobs to end, on one thread however many callers wait."""

import asyncio
import logging
import time
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from uuid import UUID

from django.db import Error as DatabaseError
from django.db import close_old_connections

from holistic.jobs.models import Job

SHORTEST_POLL_SECONDS = 0.04
LONGEST_POLL_SECONDS = 2
# A job is looked at less often as its wait grows, so thousands of long waits cost little.
POLL_PER_SECOND_WAITED = 0.05
IDS_A_QUERY = 500

logger = logging.getLogger(__name__)


@dataclass
class Watch:
    callers: int = 0
    since: float = field(default_factory=time.monotonic)
    next_look: float = 0
    ended: asyncio.Event = field(default_factory=asyncio.Event)


class Watcher:
    def __init__(self) -> None:
        self._watches: dict[UUID, Watch] = {}
        self._thread = ThreadPoolExecutor(1, "watcher")
        self._polling: asyncio.Task[None] | None = None

    async def ended(self, job_id: UUID) -> None:
        """Return once the job has ended or is gone."""
        watch = self._watches.setdefault(job_id, Watch())
        watch.callers += 1
        if self._polling is None or self._polling.done():
            self._polling = asyncio.create_task(self._poll())
        try:
            await watch.ended.wait()
        finally:
            watch.callers -= 1
            if not watch.callers:
                del self._watches[job_id]

    async def _poll(self) -> None:
        while self._watches:
            now = time.monotonic()
            due = {pk: watch for pk, watch in self._watches.items() if watch.next_look <= now}
            if due:
                loop = asyncio.get_running_loop()
                unfinished = await loop.run_in_executor(self._thread, _unfinished, list(due))
                for pk, watch in due.items():
                    pause = (now - watch.since) * POLL_PER_SECOND_WAITED
                    watch.next_look = now + min(pause, LONGEST_POLL_SECONDS)
                    if pk not in unfinished:
                        watch.ended.set()
            await asyncio.sleep(SHORTEST_POLL_SECONDS)


def _unfinished(ids: list[UUID]) -> Collection[UUID]:
    jobs = Job.objects.unfinished().values_list("pk", flat=True)
    try:
        starts = range(0, len(ids), IDS_A_QUERY)
        return {pk for at in starts for pk in jobs.filter(pk__in=ids[at : at + IDS_A_QUERY])}
    except DatabaseError as error:
        logger.warning("Waiting callers can't see their jobs: %s", error)
        time.sleep(1)
        return set(ids)
    finally:
        close_old_connections()
