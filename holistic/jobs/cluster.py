"""A django-q cluster that retires when one of its processes is killed.

An idle worker holds the lock on the cluster's task queue. Killed, it never lets go, and its
replacement waits for ever. So this cluster tells the supervisor to start another, lets its own
busy workers finish, and exits.
"""

import math
import multiprocessing
import os
import signal
import time
import uuid
from types import FrameType
from typing import Any

from django_q.cluster import Sentinel

from holistic.jobs.supervisor import ALIVE, GRACE_SECONDS, RETIRING

_IDLE = -1


class Cluster(Sentinel):  # type: ignore[misc]
    def __init__(self, pipe: int) -> None:
        super().__init__(
            multiprocessing.Event(), multiprocessing.Event(), uuid.uuid4(), start=False
        )
        self.pipe = pipe
        self.retiring = False
        self.deadline = math.inf
        signal.signal(signal.SIGTERM, self.on_sigterm)
        os.register_at_fork(after_in_child=lambda: signal.signal(signal.SIGTERM, signal.SIG_DFL))

    def on_sigterm(self, signum: int, frame: FrameType | None) -> None:
        self.shut_down()

    def shut_down(self) -> None:
        self.deadline = min(self.deadline, time.monotonic() + GRACE_SECONDS)

    def report(self, state: bytes) -> None:
        try:
            os.write(self.pipe, state)
        except BrokenPipeError:
            self.shut_down()

    def status(self) -> Any:
        """django-q asks for this once in each cycle of its guard loop."""
        # It also asks before it forks the workers, when the start may yet fail.
        if self.start_event.is_set():
            self.report(ALIVE)
        if self.retiring or self.deadline < math.inf:
            self.stop_event.set()
        return super().status()

    def reincarnate(self, process: Any) -> None:
        if process.exitcode in {None, 0}:
            super().reincarnate(process)
        else:
            self.retiring = True

    def stop(self) -> None:
        """Stop without django-q's STOP messages, which a dead worker's lock would hold up."""
        self.pusher.kill()
        while busy := self.dismiss_idle_workers():
            self.report(RETIRING)
            if time.monotonic() > self.deadline:
                self.interrupt(busy)
            time.sleep(0.1)
        self.monitor.kill()

    def dismiss_idle_workers(self) -> list[Any]:
        for worker in self.pool:
            # A worker takes this lock to mark itself busy, before it claims a job.
            lock = worker.timer.get_lock()
            if worker.is_alive() and lock.acquire(timeout=1):
                if worker.timer.value == _IDLE:
                    worker.kill()
                    worker.join()
                lock.release()
        return [worker for worker in self.pool if worker.is_alive()]

    def interrupt(self, workers: list[Any]) -> None:
        for worker in workers:
            worker.terminate()
        for worker in workers:
            worker.join(timeout=3)
            worker.kill()
