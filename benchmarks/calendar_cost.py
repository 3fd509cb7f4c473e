"""What a plan and a check-in cost with a calendar of 500 events, and with one of 5,000.

A tenth of each are series; `made_up_calendar` describes them. The larger calendar is fuller on any
day too. The day measured is tomorrow, on which it has about 45 events (25 to 75, by the weekday)
and the smaller about 3. A fuller day has room for fewer tasks, so the run prints both counts. No
model is used, so that its wait hides nothing. The two members take turns, in one process.
"""

import sys
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from statistics import median
from typing import Any

from benchmarks.harness.calendars import made_up_calendar
from benchmarks.harness.caller import Caller, in_this_process

SIZES = {"small": (500, 50), "large": (5_000, 500)}
MOST = 1.5
WARM_UPS = 3
ROUNDS = 30
DAY = datetime.now(UTC).date() + timedelta(days=1)


def import_calendar(caller: Caller, user: str) -> int:
    """Returns the number of events on the measured day."""
    from django.core.files.uploadedfile import SimpleUploadedFile

    file = SimpleUploadedFile("work.ics", made_up_calendar(*SIZES[user], around=DAY))
    caller.post(f"/api/user/{user}/calendar/import", {"file": file}, "multipart")
    listed = caller.client.get(f"/api/user/{user}/calendar/events?start={DAY}&end={DAY}")
    return len(listed.json()["results"])


def plan(caller: Caller, user: str) -> Any:
    return caller.post(f"/api/user/{user}/routine/generate", {"date": DAY, "force_new": True})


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
        on_the_day = import_calendar(caller, user)
        tasks[user] = [
            task for block in plan(caller, user)["time_blocks"] for task in block["tasks"]
        ]
        print(
            f"{events:,} events, {series} series: {on_the_day} on {DAY}, {len(tasks[user])} tasks"
        )
    plans_met = compare("A plan", lambda user, _: plan(caller, user))
    first = {user: plan(caller, user)["time_blocks"][0]["tasks"][0]["id"] for user in SIZES}

    def check_in(user: str, turn: int) -> None:
        report = {"status": "completed", "notes": f"Made-up note {turn}"}
        caller.post(f"/api/plan-items/{first[user]}/check-in", report)

    return compare("A check-in", check_in) and plans_met


def main() -> int:
    with in_this_process() as caller:
        return 0 if measure(caller) else 1


if __name__ == "__main__":
    sys.exit(main())
