"""What a plan and a check-in cost with a calendar of 500 events, and with one of 5,000.

A tenth of each are series; `made_up_calendar` describes them. The larger calendar is fuller on any
day too. The day measured is tomorrow, on which it has about 45 events (25 to 75, by the weekday)
and the smaller about 3. A fuller day has room for fewer tasks, so the run prints both counts. No
model is used, so that its wait hides nothing. The two members take turns, in one process.
"""

import os
import sys
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from statistics import median
from typing import Any

import django

from benchmarks.harness.calendars import made_up_calendar
from benchmarks.harness.server import command, installation

SIZES = {"small": (500, 50), "large": (5_000, 500)}
MOST = 1.5
WARM_UPS = 3
ROUNDS = 30
DAY = datetime.now(UTC).date() + timedelta(days=1)


class Caller:
    """Calls the API and runs its jobs in this process, so that no polling delay is measured."""

    def __init__(self, key: str) -> None:
        from rest_framework.test import APIClient

        self.client = APIClient(headers={"Authorization": f"Bearer {key}", "Host": "localhost"})

    def post(self, path: str, body: dict[str, Any], form: str = "json") -> Any:
        from holistic.jobs.models import Job
        from holistic.jobs.runner import run_next

        response: Any = self.client.post(path, body, format=form)
        if response.status_code >= 300:
            raise RuntimeError(response.content)
        if response.status_code != 202:
            return response.json()
        while run_next(Job.objects.all()):
            pass
        job = self.client.get(response["Location"]).json()
        if job["status"] != "succeeded":
            raise RuntimeError(job["error"])
        return job["result"]

    def import_calendar(self, user: str) -> int:
        """Returns the number of events on the measured day."""
        from django.core.files.uploadedfile import SimpleUploadedFile

        file = SimpleUploadedFile("work.ics", made_up_calendar(*SIZES[user], around=DAY))
        self.post(f"/api/user/{user}/calendar/import", {"file": file}, "multipart")
        listed = self.client.get(f"/api/user/{user}/calendar/events?start={DAY}&end={DAY}")
        return len(listed.json()["results"])

    def plan(self, user: str) -> Any:
        return self.post(f"/api/user/{user}/routine/generate", {"date": DAY, "force_new": True})


def compare(name: str, act: Callable[[str, int], object]) -> bool:
    """By processor time, which other work on the machine disturbs least."""
    seconds: dict[str, list[float]] = {user: [] for user in SIZES}
    for turn in range(WARM_UPS + ROUNDS):
        for user in SIZES:
            started = time.process_time()
            act(user, turn)
            seconds[user].append(time.process_time() - started)
    small, large = (median(each[WARM_UPS:]) * 1000 for each in seconds.values())
    print(f"{name}: {small:.1f} ms and {large:.1f} ms, {large / small:.2f} x (target {MOST})")
    return large / small <= MOST


def measure(caller: Caller) -> bool:
    tasks = {}
    for user, (events, series) in SIZES.items():
        on_the_day = caller.import_calendar(user)
        tasks[user] = [
            task for block in caller.plan(user)["time_blocks"] for task in block["tasks"]
        ]
        print(
            f"{events:,} events, {series} series: {on_the_day} on {DAY}, {len(tasks[user])} tasks"
        )
    plans_met = compare("A plan", lambda user, _: caller.plan(user))
    first = {user: caller.plan(user)["time_blocks"][0]["tasks"][0]["id"] for user in SIZES}

    def check_in(user: str, turn: int) -> None:
        report = {"status": "completed", "notes": f"Made-up note {turn}"}
        caller.post(f"/api/plan-items/{first[user]}/check-in", report)

    return compare("A check-in", check_in) and plans_met


def main() -> int:
    with installation(DJANGO_SETTINGS_MODULE="holistic.settings") as env:
        key = command(env, "create_key", "benchmark")
        os.environ.clear()
        os.environ.update(env)
        django.setup()
        return 0 if measure(Caller(key)) else 1


if __name__ == "__main__":
    sys.exit(main())
