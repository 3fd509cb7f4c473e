"""Kill the server at random while callers make changes. No event and no delivery may be lost.

Only the processes that this module started, and their children, are ever killed.
"""

import argparse
import random
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from typing import Any

import httpx2
import psutil
from standardwebhooks.webhooks import Webhook

from benchmarks.harness import workload
from benchmarks.harness.postgres import free_port, postgres
from benchmarks.harness.server import command, installation, serving
from benchmarks.harness.site import Page, Site

CALLERS = 4
PATIENCE_SECONDS = 180
ANSWERS, HANGS = Page(delay=0.02), Page(delay=3600)


class Run:
    def __init__(self, env: dict[str, str], port: int, site: Site) -> None:
        self.site, self.secret = site, ""
        self.verified: list[dict[str, Any]] = []
        key = {"Authorization": f"Bearer {command(env, 'create_key', 'callers')}"}
        self.http = httpx2.Client(base_url=f"http://127.0.0.1:{port}", headers=key, timeout=60)
        self.made: list[str] = []
        self.unanswered: set[int] = set()
        """The places in `site.posted` of the deliveries that a kill cut off."""
        self.followed: list[dict[str, Any]] = []
        self.is_over = threading.Event()

    def insist(self, method: str, path: str, **options: Any) -> Any:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            with suppress(httpx2.TransportError):
                return self.http.request(method, path, **options).raise_for_status().json()
            time.sleep(0.1)
        raise TimeoutError("The server did not come back.")

    def change(self, task: str, times: int) -> None:
        """Each check-in differs from the last. Its key lets it be sent again and count once."""
        for n in range(times):
            body, key = {"status": ("completed", "partial")[n % 2]}, f"{task}/{n}"
            path = f"/api/plan-items/{task}/check-in"
            self.insist("POST", path, json=body, headers={"Idempotency-Key": key})
            self.made.append(task)

    def read_on(self, events: list[dict[str, Any]]) -> list[dict[str, Any]]:
        while page := self.insist(
            "GET", "/api/events", params={"after": events[-1]["id"] if events else 0}
        )["results"]:
            events += page
        return events

    def follow(self) -> None:
        while not self.is_over.wait(0.05):
            self.read_on(self.followed)

    def kill_in_mid_delivery(self, processes: list[psutil.Process], seconds: float) -> None:
        """The receiver stops answering shortly before, and what it then gets must come again."""
        self.site.pages["/live"] = HANGS
        first = len(self.site.posted)
        time.sleep(seconds)
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        psutil.wait_procs(processes[:1])
        self.unanswered.update(range(first, len(self.site.posted)))
        self.site.pages["/live"] = ANSWERS
        self.receive()

    def receive(self) -> list[dict[str, Any]]:
        """The events that the receiver has taken. A wrong signature raises."""
        for at in range(len(self.verified), len(self.site.posted)):
            path, headers, body = self.site.posted[at]
            is_taken = path == "/live" and at not in self.unanswered
            self.verified.append(
                Webhook(self.secret).verify(body, dict(headers)) if is_taken else {}
            )
        return list(filter(None, self.verified))


def wait_until(is_so: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not is_so() and time.monotonic() < deadline:
        time.sleep(0.02)


def _ids(events: list[dict[str, Any]]) -> set[int]:
    return {event["id"] for event in events}


def measure(env: dict[str, str], site: Site, changes: int, kills: int) -> bool:
    port, chance = free_port(), random.Random(21)
    run = Run(env, port, site)
    site.pages = {"/live": ANSWERS, "/dead": HANGS}
    with ExitStack() as servers, ThreadPoolExecutor(CALLERS + 1) as threads:
        server = servers.enter_context(serving(env, port))
        run.insist("POST", "/api/webhooks", json={"url": f"{site.url}/dead"})
        run.secret = run.insist("POST", "/api/webhooks", json={"url": f"{site.url}/live"})["secret"]
        asked = (workload.plan(f"member-{n}") for n in range(CALLERS))
        plans = [server.job(path, **options)["result"] for path, options in asked]
        tasks = [plan["time_blocks"][0]["tasks"][0]["id"] for plan in plans]
        follower = threads.submit(run.follow)
        try:
            callers = [threads.submit(run.change, task, changes // CALLERS) for task in tasks]
            for count in sorted(chance.sample(range(changes - 2 * CALLERS), kills)):
                wait_until(lambda: len(run.made) > count or all(c.done() for c in callers))  # noqa: B023
                run.kill_in_mid_delivery(server.processes(), chance.uniform(0.05, 0.3))
                server = servers.enter_context(serving(env, port))
            for caller in callers:
                caller.result()
        finally:
            run.is_over.set()
        follower.result()
        events = run.read_on([])
        followed = run.read_on(run.followed)[: len(events)]
        wait_until(lambda: _ids(events) <= _ids(run.receive()))
    told = Counter(e["data"]["task_id"] for e in events if e["type"] == "task.checked_in")
    faults = {
        "changes with no event": (Counter(run.made) - told).total(),
        "events with no change": (told - Counter(run.made)).total(),
        "events that the cursor missed": sum(event not in followed for event in events),
        "events never delivered": sum(event not in run.verified for event in events),
    }
    print(f"{len(run.made):,} changes, {kills} kills and {len(events):,} events.")
    cut_off = sum(site.posted[at][0] == "/live" for at in run.unanswered)
    repeats = len(run.receive()) - len(_ids(run.receive()))
    print(f"{cut_off} deliveries were cut off by a kill, and {repeats} were taken twice.")
    print(*(f"{count} {name}" for name, count in faults.items()), sep="\n")
    return not any(faults.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--changes", type=int, default=1_000)
    parser.add_argument("--kills", type=int, default=10)
    parser.add_argument("--sqlite", action="store_true", help="in place of PostgreSQL")
    asked = parser.parse_args()
    settings = {
        "HOLISTIC_ALLOW_PRIVATE_URLS": "on",
        "HOLISTIC_EMBEDDINGS": "off",
        "HOLISTIC_WORKERS": "1",
        "HOLISTIC_CHAT_WORKERS": "1",
    }
    with ExitStack() as stack:
        if not asked.sqlite:
            settings["DATABASE_URL"] = stack.enter_context(postgres()).url
        env, site = stack.enter_context(installation(**settings)), stack.enter_context(Site())
        return 0 if measure(env, site, asked.changes, asked.kills) else 1


if __name__ == "__main__":
    sys.exit(main())
