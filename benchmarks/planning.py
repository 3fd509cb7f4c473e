"""What a warm server adds to a model that takes 2 s, and what a refit costs."""

import gc
import sys
import time
from itertools import count
from statistics import median

from benchmarks.harness.caller import Caller, in_this_process
from benchmarks.harness.scripted_model import ScriptedModel
from benchmarks.harness.server import Server, installation, serving
from benchmarks.harness.workload import DAY, any_reply

MODEL_SECONDS = 2.0
MOST_FOR_A_DAY = 1.1
MOST_FOR_A_WEEK = 2.0
MOST_FOR_A_REFIT = 0.5
WARM_UPS = 8
ROUNDS = 5

_members = count()


def seconds_to_plan(server: Server, days: int) -> float:
    started = time.perf_counter()
    job = server.job(f"/api/user/m{next(_members)}/routine/generate", json={"days": days})
    if job["status"] != "succeeded":
        raise RuntimeError(job["error"])
    return time.perf_counter() - started


def measure_planning() -> bool:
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
    return met and calls == ROUNDS * 8


def week_and_refits(caller: Caller) -> tuple[float, float, float]:
    """The processor time of three jobs, for a made-up office worker."""
    member = f"/api/user/m{next(_members)}"

    def seconds(route: str, **body: object) -> float:
        response = caller.client.post(f"{member}/{route}", body, format="json")
        if response.status_code >= 300:
            raise RuntimeError(response.content)
        # Or one job would pay for the garbage of the others.
        gc.collect()
        started = time.process_time()
        caller.run_jobs()
        return time.process_time() - started

    caller.client.patch(f"{member}/routine/profile", {"wake_time": "07:00"}, format="json")
    weekdays = "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"
    work = {"summary": "Work", "start": f"{DAY}T09:00", "end": f"{DAY}T17:00", "rrule": weekdays}
    seconds("calendar/events", **work)
    seconds("commitments", title="Gym", task_type="exercise", minutes=60, times_per_week=3)
    return (
        seconds("routine/generate", date=DAY, days=7),
        seconds("calendar/events", summary="Concert", start=f"{DAY}T19:00", end=f"{DAY}T22:00"),
        seconds("commitments", title="Tablet", minutes=5, at="07:30", is_medication=True),
    )


def measure_refitting() -> bool:
    with in_this_process() as caller:
        rounds = [week_and_refits(caller) for _ in range(1 + ROUNDS)][1:]
    week, refit, rewrite = (median(each) * 1000 for each in zip(*rounds, strict=True))
    print(f"Planning a week from the catalogue: {week:.0f} ms")
    for change, took in {"to an event": refit, "when all 7 plans change": rewrite}.items():
        ratio = f"{took / week:.2f} x (target {MOST_FOR_A_REFIT})"
        print(f"Refitting it {change}: {took:.0f} ms, {ratio}")
    return bool(max(refit, rewrite) / week <= MOST_FOR_A_REFIT)


def main() -> int:
    return 0 if all([measure_planning(), measure_refitting()]) else 1


if __name__ == "__main__":
    sys.exit(main())
