"""Waiting for jobs to end, on one thread however many callers wait."""

import asyncio
import logging
import time
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.db import Error as DatabaseError
from django.db import close_old_connections

from holistic.jobs.models import Job, Status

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
    is_streamed: bool = False
    shown: dict[str, Any] | None = None
    """What the job shows while it runs."""
    _changed: asyncio.Event = field(default_factory=asyncio.Event)

    def tell(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    async def next_change(self, seconds: float) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                return await self._changed.wait()
        return False


class Watcher:
    def __init__(self) -> None:
        self._watches: dict[UUID, Watch] = {}
        self._thread = ThreadPoolExecutor(1, "watcher")
        self._polling: asyncio.Task[None] | None = None

    async def ended(self, job_id: UUID) -> None:
        """Return once the job has ended or is gone."""
        with self.watching(job_id) as watch:
            await watch.ended.wait()

    @contextmanager
    def watching(self, job_id: UUID, *, is_streamed: bool = False) -> Iterator[Watch]:
        watch = self._watches.setdefault(job_id, Watch())
        watch.callers += 1
        watch.is_streamed |= is_streamed
        if self._polling is None or self._polling.done():
            self._polling = asyncio.create_task(self._poll())
        try:
            yield watch
        finally:
            watch.callers -= 1
            if not watch.callers:
                del self._watches[job_id]

    async def _poll(self) -> None:
        while self._watches:
            if any(watch.is_streamed for watch in self._watches.values()):
                await self._read_streams()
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
                        watch.tell()
            await asyncio.sleep(SHORTEST_POLL_SECONDS)

    async def _read_streams(self) -> None:
        running = await asyncio.get_running_loop().run_in_executor(self._thread, _running_streams)
        for pk, watch in self._watches.items():
            if (shown := running.get(pk)) != watch.shown:
                # A job that no longer runs has most likely ended.
                watch.shown, watch.next_look = shown, watch.next_look if shown else 0
                watch.tell()


def _running_streams() -> dict[UUID, dict[str, Any] | None]:
    """There is at most one for each worker, however many streams are open."""
    running = Job.objects.filter(status=Status.RUNNING, stream__isnull=False)
    try:
        return dict(running.values_list("pk", "stream"))
    except DatabaseError:
        return {}
    finally:
        close_old_connections()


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
