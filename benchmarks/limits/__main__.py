"""Try each limit just under and far over, against a real server. Exits 1 on a miss.

python -m benchmarks.limits [--all] [WORD]
"""

import argparse
import re
import sys
from collections.abc import Iterator
from typing import Any

from benchmarks.harness import workload
from benchmarks.harness.scripted_model import ScriptedModel
from benchmarks.harness.server import Server, command, installation, serving
from benchmarks.harness.topic_seed import result_of, store
from benchmarks.limits import conventions, files, plans, seeds
from benchmarks.limits.meter import Meter
from benchmarks.limits.trial import ADA, Request, Trial

TRIALS = [*conventions.TRIALS, *plans.TRIALS, *files.TRIALS, *seeds.TRIALS]
# The server's CPU seconds for one request, and the peak megabytes of any one of its processes.
CAPS = {"over": (10, 500), "under": (20, 600), "huge": (120, 1_000)}


class Bench:
    def __init__(self, server: Server, home: str) -> None:
        self.server, self.meter = server, Meter(server, home)
        self.misses = 0
        for member in ("ben", "chen"):
            server.http.patch(f"/api/user/{member}", json={}).raise_for_status()
        path, options = workload.plan("ada")
        block = result_of(server.job(path, **options))["time_blocks"][0]
        self.ids = {"block": block["id"], "task": block["tasks"][0]["id"]}
        self.ids |= {name: store(server, seeds.SEED) for name in ("seed", "bare_seed")}

    def send(self, request: Request) -> dict[str, Any] | None:
        """The problem that the request, its job or its tool ends in."""
        method, path, options = request
        wait = {"Prefer": "wait=60"}
        options = {**options, "headers": wait | options.get("headers", {})}
        answer = self.server.http.request(method, path.format(**self.ids), **options)
        while answer.status_code == 202:
            answer = self.server.http.get(answer.headers["Location"], headers=wait)
        if answer.headers["Content-Type"] == "application/problem+json":
            return dict(answer.json())
        if not answer.is_success:
            return {"status": 0, "detail": f"A bare {answer.status_code}, and no problem."}
        body = answer.json()
        if body.get("ok") is False:
            return {"status": 200, "detail": body["message"]}
        return dict(body["error"]) if body.get("error") else None

    def measure(self, trial: Trial, side: str, size: int) -> None:
        request = trial.request(size)
        before = self.meter.stored() if side == "over" else {}
        spent = self.meter.cpu_seconds()
        problem = self.send(request)
        seconds, peak = self.meter.cpu_seconds() - spent, self.meter.peak_megabytes()
        if side == "over":
            changed = dict(self.meter.stored().items() - before.items())
            faults = [*refusal_faults(trial, problem), *(f"changed {name}" for name in changed)]
        else:
            faults = [f"refused: {problem['detail'][:200]}"] if problem else []
        most_seconds, most_megabytes = CAPS["huge" if trial.tried == "`--all`" else side]
        faults += ["too slow"] * (seconds > most_seconds) + ["too big"] * (peak > most_megabytes)
        figures = f"{side:5} {size:>10,} {seconds:6.2f} s {peak:5} MB"
        self.report(trial.name, f"{figures}  {problem['status'] if problem else 'ok'}", faults)

    def report(self, name: str, figures: str, faults: list[str]) -> None:
        self.misses += bool(faults)
        print(f"{name:40}{figures}", *(f" MISS: {fault}" for fault in faults), flush=True)

    def run(self, trial: Trial, side: str) -> None:
        if trial.fills and side == "over":
            refused = sum(bool(self.send(trial.request(n))) for n in range(trial.limit - 1))
            self.report(trial.name, "filling", [f"{refused} refused"] if refused else [])
            self.measure(trial, "under", trial.limit)
            self.measure(trial, "over", trial.limit + 1)
        elif side == "over":
            self.measure(trial, side, trial.over or 10 * trial.limit)
        elif not trial.fills:
            self.measure(trial, side, trial.under or trial.limit)

    def expect(self, name: str, found: object, wanted: object) -> None:
        self.report(name, str(found), [] if found == wanted else [f"expected {wanted}"])

    def try_the_rest(self, rate: int, unused_key: str) -> None:
        """The limits that cut a request short, and then the rate, which ends the run."""
        http = self.server.http
        self.send(conventions.messages(201))
        for name, path in [("A page", "messages?"), ("Recall results", "recall?q=slept&")]:
            pages = [http.get(f"{ADA}/{path}limit={n}").json() for n in (200, 2_000_000)]
            self.expect(name, [len(page["results"]) for page in pages], [200, 200])
        job = http.post(f"{ADA}/routine/generate", json={"date": workload.DAY}).headers["Location"]
        waits = [http.get(job, headers={"Prefer": f"wait={n}"}) for n in (59, 600_000)]
        applied = [answer.headers["Preference-Applied"] for answer in waits]
        self.expect("`Prefer: wait`", applied, ["wait=59", "wait=60"])
        http.headers["Authorization"] = f"Bearer {unused_key}"
        under = {http.get(ADA).status_code for _ in range(rate)}
        over = [http.get(ADA) for _ in range(100)]
        refusals = {(answer.status_code, "Retry-After" in answer.headers) for answer in over}
        self.expect("Requests for each key", (under, refusals), ({200}, {(429, True)}))


def refusal_faults(trial: Trial, problem: dict[str, Any] | None) -> Iterator[str]:
    if problem is None:
        yield "accepted"
        return
    detail = problem["detail"]
    number = rf"(?<![\d,])({trial.limit}|{trial.limit:,})(?!,?\d)"
    if problem["status"] not in range(200, 500) or not re.search(trial.says or number, detail):
        yield f"does not name the limit: {detail[:200]}"
    if len(detail) > 1_000:
        yield f"a message of {len(detail):,} characters"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("word", nargs="?", default="", help="only limits whose name matches")
    parser.add_argument("--all", action="store_true", help="add the huge cases")
    asked = parser.parse_args()
    named = [trial for trial in TRIALS if re.search(asked.word, trial.name)]
    usual = [trial for trial in named if trial.tried != "`--all`"]
    huge = [trial for trial in named if trial not in usual and asked.all]
    rate = 500 + sum(trial.limit for trial in huge if trial.fills)
    settings = {"HOLISTIC_RATE_LIMIT": f"{rate}/day", "HOLISTIC_EMBEDDINGS": "off"}
    with (
        ScriptedModel(workload.any_reply) as model,
        installation(**model.env, **settings) as env,
        serving(env) as server,
    ):
        server.wait_for_workers()
        bench = Bench(server, env["HOLISTIC_HOME"])
        # A peak never falls, so the cases run in the order of their caps.
        for trials in (usual, huge):
            for side in ("over", "under"):
                for trial in trials:
                    bench.run(trial, side)
        bench.try_the_rest(rate, command(env, "create_key", "rate"))
        print(f"{bench.misses} missed, in {bench.meter.cpu_seconds():.0f} s of the server's CPU.")
    return 1 if bench.misses else 0


if __name__ == "__main__":
    sys.exit(main())
