"""What a warm server adds to a model that takes 2 s, for one day and for seven."""

import sys
import time
from itertools import count
from statistics import median

from benchmarks.harness.scripted_model import ScriptedModel
from benchmarks.harness.server import Server, installation, serving
from benchmarks.harness.workload import any_reply

MODEL_SECONDS = 2.0
MOST_FOR_A_DAY = 1.25
MOST_FOR_A_WEEK = 2.0
WARM_UPS = 8
ROUNDS = 5

_members = count()


def seconds_to_plan(server: Server, days: int) -> float:
    started = time.perf_counter()
    job = server.job(f"/api/user/m{next(_members)}/routine/generate", json={"days": days})
    if job["status"] != "succeeded":
        raise RuntimeError(job["error"])
    return time.perf_counter() - started


def main() -> int:
    with (
        ScriptedModel(any_reply) as model,
        installation(**model.env) as env,
        serving(env) as server,
    ):
        server.wait_for_workers()
        for _ in range(WARM_UPS):
            seconds_to_plan(server, 1)
        model.delay = MODEL_SECONDS
        rounds = [(seconds_to_plan(server, 1), seconds_to_plan(server, 7)) for _ in range(ROUNDS)]
        calls = len(model.requests) - WARM_UPS
    day, week = map(median, zip(*rounds, strict=True))
    print(f"1 day:  {day:.2f} s, {day / MODEL_SECONDS:.2f} x the model (target {MOST_FOR_A_DAY})")
    print(f"7 days: {week:.2f} s, {week / day:.2f} x one day (target {MOST_FOR_A_WEEK})")
    print(f"Model calls: {calls} for {ROUNDS * 8} days")
    met = day / MODEL_SECONDS <= MOST_FOR_A_DAY and week / day <= MOST_FOR_A_WEEK
    return 0 if met and calls == ROUNDS * 8 else 1


if __name__ == "__main__":
    sys.exit(main())
