"""How much one caller slows another member, on SQLite. Exits 1 on a miss.

python -m benchmarks.stalls [WORD]
"""

import multiprocessing
import re
import resource
import select
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from itertools import count
from multiprocessing.synchronize import Event
from statistics import median, quantiles

import httpx2

from benchmarks.harness import workload
from benchmarks.harness.scripted_model import ScriptedModel
from benchmarks.harness.server import Server, installation, serving
from benchmarks.limits.meter import Meter
from benchmarks.stalls.callers import CALLERS, Caller, open_request

TARGET = 2
SHORTEST_SECONDS = 4
IDLE_SECONDS = 2
PAUSE_SECONDS = 0.02
WAITING = 2_000

_numbers = count()


def timings(request: Callable[[], httpx2.Response], going: Callable[[], bool]) -> list[float]:
    """In milliseconds. Any answer but a success ends the benchmark."""
    taken = []
    while going():
        started = time.perf_counter()
        request().raise_for_status()
        taken.append((time.perf_counter() - started) * 1000)
        time.sleep(PAUSE_SECONDS)
    return taken


def for_seconds(seconds: float) -> Callable[[], bool]:
    end = time.monotonic() + seconds
    return lambda: time.monotonic() < end


def report(name: str, idle: list[float], busy: list[float], peak: int) -> bool:
    ratio, slow = median(busy) / median(idle), quantiles(busy, n=20, method="inclusive")[-1]
    print(
        f"{name:44}{median(idle):6.1f}{ratio:8.2f}{slow:8.0f}"
        f"{max(busy):8.0f}{peak:8}{'' if ratio <= TARGET else '  MISS'}",
        flush=True,
    )
    return ratio <= TARGET


def settle(meter: Meter) -> None:
    """Until the server has all but stopped working."""
    spent = -1.0
    while meter.cpu_seconds() - spent > 0.15:
        spent = meter.cpu_seconds()
        time.sleep(0.5)


def _make_trouble(server: Server, caller: Caller, ready: Event, go: Event) -> None:
    with httpx2.Client(base_url=server.url, headers=server.http.headers, timeout=300) as http:
        try:
            one_round = caller(replace(server, http=http))
        finally:
            ready.set()
        go.wait()
        going = for_seconds(SHORTEST_SECONDS)
        while going():
            one_round()


def write_beside(name: str, server: Server, meter: Meter) -> bool:
    """The caller has a process of its own, so that its work is not timed as the server's."""

    def write() -> httpx2.Response:
        return server.http.patch("/api/user/quiet", json={"name": f"Quiet {next(_numbers)}"})

    forking = multiprocessing.get_context("fork")
    ready, go = forking.Event(), forking.Event()
    trouble = forking.Process(target=_make_trouble, args=(server, CALLERS[name], ready, go))
    trouble.start()
    ready.wait()
    settle(meter)
    idle = timings(write, for_seconds(IDLE_SECONDS))
    go.set()
    busy = timings(write, trouble.is_alive)
    if trouble.exitcode:
        raise RuntimeError(f"The caller failed: {name}")
    return report(name, idle, busy, meter.peak_megabytes())


def read_beside_waiting(server: Server, meter: Meter, model: ScriptedModel) -> bool:
    """Each client waits on a job of its own, in a backlog that a slow model holds up."""
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(2 * WAITING, most_files), most_files))
    path, options = workload.plan("quiet")
    server.job(path, **options)

    def read() -> httpx2.Response:
        return server.http.get(f"/api/user/quiet/routine/{workload.DAY}")

    settle(meter)
    idle = timings(read, for_seconds(IDLE_SECONDS))
    model.delay = 100
    path, options = workload.chat("noisy")
    jobs = [server.http.post(path, **options).headers["Location"] for _ in range(WAITING)]
    with ExitStack() as stack:
        heads = (open_request(server, f"GET {job}", "Prefer: wait=60") for job in jobs)
        answered = select.poll()
        for link in heads:
            answered.register(stack.enter_context(link), select.POLLIN)
        # Polls are taken in order, so this one is answered once all the others are waiting.
        with open_request(server, f"GET {jobs[0]}", "Prefer: wait=0") as last:
            arrived = select.poll()
            arrived.register(last, select.POLLIN)
            arriving = timings(read, lambda: not arrived.poll(0))
        busy = timings(read, for_seconds(2 * SHORTEST_SECONDS))
        if answered.poll(0):
            raise RuntimeError("Some clients were no longer waiting.")
        threads = server.process.num_threads()
    server.http.delete("/api/user/noisy")
    peak = meter.peak_megabytes()
    ratio = median(arriving) / median(idle)
    print(f"While they all arrived, a read took {ratio:.1f} x, and {max(arriving):.0f} ms at most.")
    return report(f"{WAITING:,} clients wait ({threads} threads): a read", idle, busy, peak)


def main(word: str = "") -> int:
    print(f"{'While':44}  idle  median     95% slowest    peak")
    print(f"{'':44}    ms  x idle      ms      ms      MB")
    met = []
    with installation(HOLISTIC_EMBEDDINGS="off") as env, serving(env) as server:
        server.wait_for_workers()
        meter = Meter(server, env["HOLISTIC_HOME"])
        met += [write_beside(name, server, meter) for name in CALLERS if re.search(word, name)]
    if re.search(word, "clients wait"):
        with (
            ScriptedModel(workload.any_reply) as model,
            installation(**model.env, HOLISTIC_EMBEDDINGS="off") as env,
            serving(env) as server,
        ):
            server.wait_for_workers()
            met.append(read_beside_waiting(server, Meter(server, env["HOLISTIC_HOME"]), model))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
