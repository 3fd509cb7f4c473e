"""Keeping one healthy cluster running for each queue, and sweeping."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import suppress
from typing import get_args

from django.db import Error as DatabaseError
from django.db import connection
from django.utils import timezone

from holistic.jobs.periodic import CONTINUOUS, Chore, sync_schedules
from holistic.jobs.recovery import sweep
from holistic.jobs.registry import Queue

ALIVE, RETIRING = b".", b"x"
GRACE_SECONDS = 20
SILENCE_SECONDS = 60
# On a busy machine a cluster is slow to start, and its replacement would be no faster.
START_SECONDS = 600
MAX_RESTART_SECONDS = 60
SWEEP_SECONDS = 2

logger = logging.getLogger(__name__)


class ClusterProcess:
    """A cluster, seen from outside. It reports on a pipe, and stops if nobody reads that pipe."""

    def __init__(self, queue: str) -> None:
        self.queue = queue
        self.pipe, theirs = os.pipe()
        os.set_blocking(self.pipe, False)
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "holistic", "cluster", str(theirs)],
            env={**os.environ, "Q_CLUSTER_NAME": queue, "PYTHONPATH": os.pathsep.join(sys.path)},
            stdin=subprocess.DEVNULL,
            pass_fds=[theirs],
            # Ctrl-C goes to the terminal's whole group, and would kill jobs in mid-call.
            process_group=0,
        )
        os.close(theirs)
        self.report_due = time.monotonic() + START_SECONDS
        self.started = False
        self.retiring = False

    def alive(self) -> bool:
        # Asked before the pipe is read, so that a cluster's last report is never missed.
        running = self.process.poll() is None
        with suppress(BlockingIOError):
            if said := os.read(self.pipe, 65536):
                self.report_due = time.monotonic() + SILENCE_SECONDS
                self.started = True
                self.retiring |= RETIRING in said
        return running and time.monotonic() < self.report_due

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        os.close(self.pipe)


class Supervisor:
    def __init__(self) -> None:
        self.clusters: list[ClusterProcess] = []
        self.stopping = False
        self.failed_starts: Counter[str] = Counter()
        self.start_at: dict[str, float] = {}

    def run(self) -> None:
        """Work until SIGTERM or SIGINT, then give running jobs `GRACE_SECONDS` to end."""
        for signum in (signal.SIGTERM, signal.SIGINT):
            signal.signal(signum, self.stop)
        sync_schedules()
        connection.close()
        for name, chore in {"sweep": (sweep, SWEEP_SECONDS), **CONTINUOUS}.items():
            threading.Thread(
                target=self.repeat, args=[name, *chore], name=name, daemon=True
            ).start()
        try:
            while not self.stopping:
                self.tend()
                time.sleep(0.25)
        finally:
            self.drain()

    def stop(self, *_: object) -> None:
        self.stopping = True

    def tend(self) -> None:
        self.remove_ended_clusters()
        serving = {cluster.queue for cluster in self.clusters if not cluster.retiring}
        self.clusters += [
            ClusterProcess(queue)
            for queue in get_args(Queue)
            if queue not in serving and time.monotonic() >= self.start_at.get(queue, 0)
        ]

    def remove_ended_clusters(self) -> None:
        for cluster in [cluster for cluster in self.clusters if not cluster.alive()]:
            cluster.kill()
            self.clusters.remove(cluster)
            if not self.stopping:
                self.plan_replacement(cluster)

    def plan_replacement(self, cluster: ClusterProcess) -> None:
        """At once for a cluster that worked. One that never did would likely fail again."""
        queue = cluster.queue
        if cluster.started:
            self.failed_starts[queue] = 0
            logger.warning("A cluster of the %s queue ended, and is replaced", queue)
            return
        delay = min(2 ** self.failed_starts[queue], MAX_RESTART_SECONDS)
        self.failed_starts[queue] += 1
        self.start_at[queue] = time.monotonic() + delay
        logger.error(
            "The %s queue's workers failed to start (exit code %s). The next try is in %d s",
            queue,
            cluster.process.returncode,
            delay,
        )

    def drain(self) -> None:
        self.stopping = True
        for cluster in self.clusters:
            cluster.process.terminate()
        deadline = time.monotonic() + GRACE_SECONDS + 8
        while self.clusters and time.monotonic() < deadline:
            self.remove_ended_clusters()
            time.sleep(0.05)
        for cluster in self.clusters:
            cluster.kill()

    def repeat(self, name: str, chore: Chore, seconds: float) -> None:
        while not self.stopping:
            pause = max(seconds, SWEEP_SECONDS)
            try:
                chore(timezone.now())
                pause = seconds
            except DatabaseError as error:
                logger.warning("The %s thread could not use the database: %s", name, error)
                connection.close()
            except Exception:
                logger.exception("The %s thread hit an error, and goes on", name)
            time.sleep(pause)
