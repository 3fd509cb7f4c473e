"""Mixed jobs on PostgreSQL while workers, the server, the database and the model all fail.

python -m benchmarks.faults [--jobs 1000]
"""

import argparse
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import httpx2

from benchmarks.faults.audit import RECORD_ENDINGS, faults_in
from benchmarks.faults.fleet import POISON, TIMEOUT_SECONDS, Fleet
from benchmarks.harness import topic_seed, workload
from benchmarks.harness.postgres import postgres, query
from benchmarks.harness.scripted_model import ScriptedModel
from benchmarks.harness.server import installation

SUBJECTS = 2
RESUME_SECONDS = 90
MOST_SECONDS = 600


class Trial:
    def __init__(self, fleet: Fleet) -> None:
        self.fleet, self.url = fleet, fleet.database.url
        self.key = fleet.server.http.headers["Authorization"]
        self.accepted: list[str] = []
        self.restarts: list[tuple[str, Any, Any, list[str]]] = []
        self.seed = topic_seed.store(fleet.server, topic_seed.topic_seed("coaching"))

    def submit(self, request: workload.Request) -> str:
        """As a careful caller would: again with the same key, until it is accepted."""
        path, options = request
        headers = {"Idempotency-Key": str(len(self.accepted)), "Authorization": self.key}
        for _ in range(60):
            with suppress(httpx2.TransportError):
                response = self.fleet.server.http.post(path, headers=headers, **options)
                if response.status_code < 500:
                    self.accepted.append(response.raise_for_status().json()["id"])
                    return self.accepted[-1]
            time.sleep(0.5)
        raise TimeoutError(f"{path} was never accepted.")

    def submit_mixed(self, count: int) -> None:
        for number in range(len(self.accepted), len(self.accepted) + count):
            if number % 10:
                self.submit(workload.MEMBER_JOBS[number % 10 % 4](f"member-{number}"))
            else:
                run = {"dataset": self.datasets.pop(), "early_stop": "off"}
                self.submit((f"/api/seeds/{self.seed}/runs", {"json": run}))

    def upload_datasets(self, count: int) -> None:
        """One for each run, or the cache would answer for the model."""
        self.datasets = []
        for dataset in range(count):
            rows = ({"subject": n % SUBJECTS, "text": f"Note {n} of {dataset}."} for n in range(4))
            stored = topic_seed.upload(self.fleet.server, topic_seed.json_lines(rows))
            self.datasets.append(stored["id"])

    def restart(self, harm: Callable[[], None]) -> None:
        running = query(self.url, "SELECT id::text FROM jobs_job WHERE status = 'running'")
        [(began,)] = query(self.url, "SELECT now()")
        harm()
        [(back,)] = query(self.url, "SELECT now()")
        self.restarts.append((harm.__name__, began, back, [job for (job,) in running]))

    def wait_for_the_end(self) -> None:
        deadline = time.monotonic() + MOST_SECONDS
        unfinished = "SELECT 1 FROM jobs_job WHERE finished_at IS NULL AND id = ANY(%s::uuid[])"
        while query(self.url, unfinished, self.accepted) and time.monotonic() < deadline:
            time.sleep(1)

    def resume_times(self) -> list[tuple[str, float, float]]:
        """From each fault to the first job done after it, and to the restart of those it cut."""
        sql = """SELECT extract(epoch FROM min(finished_at) FILTER (WHERE started_at > %s) - %s),
            extract(epoch FROM max(started_at) FILTER (WHERE id = ANY(%s::uuid[])) - %s)
            FROM jobs_job WHERE status = 'succeeded'"""
        return [
            (name, float(first), max(0, float(last or 0)))
            for name, began, back, cut in self.restarts
            for first, last in query(self.url, sql, back, began, cut, began)
        ]


def harm_it(trial: Trial, jobs: int) -> str:
    fleet = trial.fleet
    harms: list[Callable[[], None]] = [
        fleet.kill_a_busy_worker,
        lambda: trial.restart(fleet.kill_every_process),
        fleet.kill_idle_workers,
        lambda: trial.restart(fleet.crash_the_database),
    ]
    harms += [fleet.kill_a_busy_worker, fleet.kill_idle_workers] * (jobs // 250)
    trial.upload_datasets(jobs // 10 + 1)
    fleet.kill_idle_workers()
    poison = trial.submit(workload.plan("poison", preferences={"note": POISON}))
    for harm in harms:
        trial.submit_mixed(jobs // (len(harms) + 1))
        harm()
    trial.submit_mixed(jobs - len(trial.accepted))
    trial.wait_for_the_end()
    return poison


def report(trial: Trial, poison: str) -> list[str]:
    sql = "SELECT id::text, coalesce(error->>'code', status), attempts FROM jobs_job"
    jobs = {job: (ending, attempts) for job, ending, attempts in query(trial.url, sql)}
    endings = Counter(jobs[job][0] for job in trial.accepted)
    print(f"{len(trial.accepted)} jobs accepted: {dict(endings)}")
    print(f"Run more than once: {sum(jobs[job][1] > 1 for job in trial.accepted)}")
    print(f"Bad answers from the model: {trial.fleet.bad_answers}")
    print(f"The job that kills its worker: {jobs[poison][0]} after {jobs[poison][1]} attempts")
    faults = list(faults_in(trial.url, trial.accepted, subjects=SUBJECTS))
    if jobs[poison] != ("worker_lost", 3):
        faults.append("The job that kills its worker did not fail after its attempts.")
    if "internal_error" in endings:
        faults.append("A job crashed.")
    for name, first, last in trial.resume_times():
        print(f"{name}: a job done after {first:.0f} s; cut jobs rerun within {last:.0f} s")
        if max(first, last) > RESUME_SECONDS:
            faults.append(f"Work took over {RESUME_SECONDS} s to resume after {name}.")
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1000)
    jobs = parser.parse_args().jobs
    with postgres() as database:
        fleet = Fleet(database)
        settings = {
            "DATABASE_URL": database.url,
            "HOLISTIC_LLM_TIMEOUT": str(TIMEOUT_SECONDS),
            "HOLISTIC_EMBEDDINGS": "off",
            "HOLISTIC_WORKERS": "3",
            "HOLISTIC_CHAT_WORKERS": "2",
        }
        with (
            ScriptedModel(fleet.provider, delay=0.3) as model,
            installation(**model.env, **settings) as env,
            fleet.stack,
        ):
            fleet.start(env)
            query(database.url, RECORD_ENDINGS)
            trial = Trial(fleet)
            faults = report(trial, harm_it(trial, jobs))
    print("\n".join(faults) or "Every job ended once, with no half-written or doubled row.")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
