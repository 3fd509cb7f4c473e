"""What enrolling 1,000 members does to another caller's writes, on a real server.

A tenth of the members have a constraint that holds a step back, and a tenth have a plan to refit.
Meanwhile, someone else records a measurement every 50 ms. The model is a scripted one that counts
its calls.
"""

import argparse
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from benchmarks.harness.scripted_model import ScriptedModel
from benchmarks.harness.server import Server, installation, serving
from benchmarks.harness.topic_seed import result_of

# A write may wait while this many members are enrolled. A blocked one would wait for them all.
LONGEST_WAIT_IN_MEMBERS = 25
WALK = {"title": "Walk", "task_type": "exercise"}
STEPS = [
    {**WALK, "minutes": 15, "last_week": 2},
    {**WALK, "minutes": 25, "first_week": 3},
    {"title": "Run", "task_type": "exercise", "times_per_week": 2, "first_week": 5},
]
KNEE = {"category": "constraint", "key": "injury", "value": "bad knee"}


def add_members(server: Server, count: int) -> list[str]:
    user_ids = [f"made-up-{number}" for number in range(count)]
    for number, user_id in enumerate(user_ids):
        path = f"/api/user/{user_id}"
        server.http.patch(path, json={"timezone": "Europe/Paris"}).raise_for_status()
        if number % 10 == 0:
            server.http.post(f"{path}/facts", json=KNEE).raise_for_status()
        if number % 10 == 5:
            result_of(server.job(f"{path}/routine/generate", json={}))
    return user_ids


def write_until(server: Server, is_over: Callable[[int], bool]) -> list[float]:
    waits: list[float] = []
    while not waits or not is_over(len(waits)):
        started = time.perf_counter()
        body = {"kind": "steps", "value": len(waits)}
        server.http.post("/api/user/neighbour/measurements", json=body).raise_for_status()
        waits.append(time.perf_counter() - started)
        time.sleep(0.05)
    return waits


def has_jobs(server: Server) -> bool:
    lists = (server.http.get("/api/jobs", params={"status": s}) for s in ("queued", "running"))
    return any(each.raise_for_status().json()["results"] for each in lists)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--members", type=int, default=1_000)
    count = parser.parse_args().members
    with ScriptedModel() as model, installation() as env:
        with serving(env) as server:
            user_ids = add_members(server, count)
        env |= {"HOLISTIC_LLM_MODEL": "scripted", "OPENAI_BASE_URL": model.url}
        with serving(env | {"OPENAI_API_KEY": "made-up"}) as server, ThreadPoolExecutor(1) as pool:
            server.wait_for_workers()
            body = {"name": "Walking", "weeks": 6, "commitments": STEPS}
            programme = server.http.post("/api/programmes", json=body).raise_for_status().json()
            idle = write_until(server, lambda writes: writes >= 40)
            started, path = time.perf_counter(), f"/api/programmes/{programme['id']}/enrolments"
            enrolling = pool.submit(server.job, path, json={"user_ids": user_ids})
            busy = write_until(server, lambda _: enrolling.done())
            seconds, answer = time.perf_counter() - started, enrolling.result()
            while has_jobs(server):
                time.sleep(0.5)
            calls = len(model.requests)
            # No calls would prove nothing if the server could not reach the model.
            server.job("/api/user/neighbour/routine/generate", json={})
            if len(model.requests) == calls:
                raise RuntimeError("A plan did not reach the model, so its calls can't be counted.")
    counts = {name: answer[name] for name in ("enrolled", "held_back")}
    print(f"{seconds:.1f} s for {counts}, with {calls} model calls (target 0)")
    for name, waits in (("before", idle), ("meanwhile", busy)):
        middle, longest = median(waits) * 1000, max(waits) * 1000
        print(f"{len(waits)} writes {name}: median {middle:.0f} ms, longest {longest:.0f} ms")
    wait = max(busy) / seconds * count
    print(f"The longest lasted for {wait:.1f} members (target {LONGEST_WAIT_IN_MEMBERS})")
    is_whole = (counts["enrolled"], counts["held_back"]) == (count, len(user_ids[::10]))
    return 0 if is_whole and not calls and wait <= LONGEST_WAIT_IN_MEMBERS else 1


if __name__ == "__main__":
    sys.exit(main())
