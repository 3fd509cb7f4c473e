"""A server under load, on PostgreSQL: a queue of plans, busy neighbours, and memory over time.

python -m benchmarks.load [queue] [neighbours] [memory]
"""

import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from statistics import median

import httpx2

from benchmarks.harness import topic_seed, workload
from benchmarks.harness.postgres import postgres, query
from benchmarks.harness.scripted_model import ScriptedModel, Seen
from benchmarks.harness.server import Server, installation, serving

_numbers = count()


@contextmanager
def site(**settings: str) -> Iterator[tuple[Server, ScriptedModel, str]]:
    with (
        postgres() as database,
        ScriptedModel(workload.any_reply) as model,
        installation(**model.env, DATABASE_URL=database.url, **settings) as env,
        serving(env) as server,
    ):
        server.wait_for_workers()
        yield server, model, database.url


def submit(server: Server, request: workload.Request) -> str:
    path, options = request
    return server.http.post(path, **options).raise_for_status().headers["Location"]


def drain(url: str) -> None:
    while query(url, "SELECT 1 FROM jobs_job WHERE finished_at IS NULL AND due_at < now() LIMIT 1"):
        time.sleep(0.1)
    if failed := query(url, "SELECT error FROM jobs_job WHERE status = 'failed' LIMIT 1"):
        raise RuntimeError(failed)


def queue(plans: int = 500, workers: int = 16) -> bool:
    with site(HOLISTIC_WORKERS=str(workers)) as (server, model, url):
        model.delay = 1
        for batch in (workers, plans):
            started = time.perf_counter()
            for _ in range(batch):
                submit(server, workload.plan(f"m{next(_numbers)}"))
            drain(url)
        seconds = time.perf_counter() - started
    ratio = seconds / (plans / workers)
    print(
        f"{plans} plans, {workers} at once: {seconds:.1f} s, {ratio:.2f} x the model (target 1.5)"
    )
    return ratio <= 1.5


def neighbours() -> bool:
    with site(HOLISTIC_LLM_CONCURRENCY="16") as (server, model, _):
        server.job(workload.plan("reader")[0], json={"date": workload.DAY})
        seed = topic_seed.store(server, topic_seed.topic_seed("coaching"))
        notes = ({"subject": n % 50, "text": f"My coach helped in week {n}."} for n in range(9000))
        dataset = topic_seed.upload(server, topic_seed.json_lines(notes))["id"]

        def answer(seen: Seen) -> object:
            """Chat is answered at once, so that its time is all the product's."""
            time.sleep(0 if seen.tools else 1)
            return workload.any_reply(seen)

        model.default = answer
        _timings(server)
        idle = _timings(server)
        run = {"json": {"dataset": dataset, "early_stop": "off"}}
        location = submit(server, (f"/api/seeds/{seed}/runs", run))
        loaded = {"During a bulk run": _timings(server)}
        with ThreadPoolExecutor(50) as callers:
            wait = {**server.http.headers, "Prefer": "wait=60"}
            with httpx2.Client(base_url=server.url, headers=wait, timeout=70) as http:
                waiting = [callers.submit(http.get, location) for _ in range(50)]
                time.sleep(2)
                loaded["And with 50 callers waiting"] = _timings(server)
                if any(caller.done() for caller in waiting):
                    raise RuntimeError("The run ended before the timings did.")
                server.http.post(f"{location}/cancel")
                callers.shutdown()
    print(f"Idle: a chat turn {idle[0] * 1000:.0f} ms, a plan read {idle[1] * 1000:.1f} ms")
    ratios = {name: (chat / idle[0], read / idle[1]) for name, (chat, read) in loaded.items()}
    for name, (chat, read) in ratios.items():
        print(f"{name}: chat {chat:.2f} x, read {read:.2f} x (target 2)")
    return max(map(max, ratios.values())) <= 2


def _timings(server: Server) -> tuple[float, float]:
    def chat() -> None:
        path, options = workload.chat(f"m{next(_numbers)}", "Good morning.")
        topic_seed.result_of(server.job(path, **options))

    def read() -> None:
        server.http.get(f"/api/user/reader/routine/{workload.DAY}").raise_for_status()

    return _median_seconds(chat, 30), _median_seconds(read, 200)


def _median_seconds(work: Callable[[], None], times: int) -> float:
    seconds = []
    for _ in range(times):
        started = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - started)
    return median(seconds)


def memory(jobs: int = 5000, steps: int = 5) -> bool:
    with site() as (server, model, url):
        time.sleep(2)
        print(f"At rest: {server.megabytes():.0f} MB PSS ({server.megabytes('rss'):.0f} MB RSS)")
        sizes = []
        for _ in range(steps):
            for number in range(jobs // steps):
                submit(server, workload.MEMBER_JOBS[number % 4](f"m{next(_numbers)}"))
            drain(url)
            model.requests.clear()
            sizes.append(server.megabytes())
    print(f"After each {jobs // steps} jobs: {', '.join(f'{size:.0f}' for size in sizes)} MB PSS")
    print(f"Last over first: {sizes[-1] / sizes[0]:.2f} x (target 1.1)")
    return sizes[-1] / sizes[0] <= 1.1


if __name__ == "__main__":
    trials: dict[str, Callable[[], bool]] = {
        each.__name__: each for each in (queue, neighbours, memory)
    }
    met = [trials[name]() for name in sys.argv[1:] or trials]
    sys.exit(not all(met))
