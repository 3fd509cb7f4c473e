"""A web server and two worker hosts on one PostgreSQL, and the harm that is done to them.

Only processes that this module started, and their children, are ever killed.
"""

import random
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress

import psutil

from benchmarks.harness.postgres import Postgres, free_port
from benchmarks.harness.replies import Http
from benchmarks.harness.scripted_model import Seen
from benchmarks.harness.server import serving, working
from benchmarks.harness.workload import any_reply

POISON = "this job kills its worker"
TIMEOUT_SECONDS = 3


class Fleet:
    def __init__(self, database: Postgres) -> None:
        self.database, self.port = database, free_port()
        self.stack = ExitStack()
        self.hosts: list[psutil.Process] = []
        self.chance = random.Random(9)
        self.bad_answers = {"429": 0, "timeout": 0}
        self._kill_caller = threading.Event()

    def start(self, env: Mapping[str, str]) -> None:
        self.env = env
        self.server = self.stack.enter_context(serving(env, self.port))
        workers = [self.stack.enter_context(working(env)) for _ in range(2)]
        self.hosts = [self.server.process, *workers]

    def provider(self, seen: Seen) -> object:
        """A model that now and then times out or answers 429, and kills its caller when told to."""
        if POISON in seen.prompt or self._kill_caller.is_set():
            self._kill_worker_on(seen.client_port)
            self._kill_caller.clear()
        roll = self.chance.random()
        if roll < 0.05:
            self.bad_answers["429"] += 1
            return Http(429, headers={"Retry-After": "1"})
        if roll < 0.07:
            self.bad_answers["timeout"] += 1
            return Http(504, delay=TIMEOUT_SECONDS + 1)
        return any_reply(seen)

    def kill_a_busy_worker(self) -> None:
        """The next one to call the model, which is surely in the middle of a job."""
        self._kill_caller.set()

    def kill_idle_workers(self) -> None:
        """One host's whole pool, so that the worker holding the queue's lock is among them."""
        for cluster in self.chance.choice(self.hosts[1:]).children():
            with suppress(psutil.NoSuchProcess):
                # A cluster starts its workers first, then its monitor and its pusher.
                for worker in sorted(cluster.children(), key=lambda child: child.pid)[:-2]:
                    worker.kill()

    def kill_every_process(self) -> None:
        for process in list(self._processes()):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.start(self.env)

    def crash_the_database(self) -> None:
        self.database.crash()
        self.database.start()

    def _processes(self) -> Iterator[psutil.Process]:
        for host in self.hosts:
            with suppress(psutil.NoSuchProcess):
                yield from [host, *host.children(recursive=True)]

    def _kill_worker_on(self, port: int) -> None:
        for process in self._processes():
            with suppress(psutil.NoSuchProcess):
                if any(link.laddr.port == port for link in process.net_connections("tcp4")):
                    process.kill()
                    return
