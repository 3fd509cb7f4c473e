"""What refreshing an unchanged calendar of 5,000 events costs, against its first import.

A server on loopback gives the calendar in two ways: with an ETag, and with none but with a new
DTSTAMP and a new order of events at every fetch. The first import is its refresh job alone, without
the job that then stores its series' days. Times are processor time, with the server's.
"""

import sys
import time
from collections.abc import Callable
from datetime import UTC, datetime
from random import Random
from statistics import median
from typing import Any

from benchmarks.harness.calendars import made_up_calendar
from benchmarks.harness.caller import Caller, in_this_process
from benchmarks.harness.site import Page, Site

MOST = 0.1
ROUNDS = 5
# A refresh is a job, and notes on its calendar when it last succeeded.
BOOKKEEPING = ('"jobs_job"', '"django_q_', '"routines_subscription"')


def restamped(content: bytes, turn: int) -> bytes:
    head, *events = content.removesuffix(b"END:VCALENDAR\r\n").split(b"BEGIN:VEVENT\r\n")
    Random(turn).shuffle(events)
    begin = b"BEGIN:VEVENT\r\nDTSTAMP:20270101T0000%02dZ\r\n" % turn
    return begin.join([head, *events]) + b"END:VCALENDAR\r\n"


def refresh(caller: Caller, calendar: str) -> tuple[float, int]:
    """Its seconds, and how many statements wrote anything but bookkeeping."""
    from django.db import connection

    from holistic.jobs.models import Job
    from holistic.jobs.runner import run_next

    writes = []

    def note(execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        is_write = sql.startswith(("INSERT", "UPDATE", "DELETE"))
        if is_write and not any(table in sql[:45] for table in BOOKKEEPING):
            writes.append(sql)
        return execute(sql, *rest)

    queued = caller.client.post(f"/api/calendars/{calendar}/refresh").json()
    started = time.process_time()
    with connection.execute_wrapper(note):
        run_next(Job.objects.filter(pk=queued["id"]))
    seconds = time.process_time() - started
    if Job.objects.get(pk=queued["id"]).result["events"] != 5_000:
        raise RuntimeError("The calendar was not read whole.")
    return seconds, len(writes)


def measure(caller: Caller, site: Site, user: str, page: Callable[[int], Page]) -> bool:
    site.pages[f"/{user}"] = page(0)
    calendar = caller.post(f"/api/user/{user}/calendars", {"url": f"{site.url}/{user}"})["id"]
    first, first_writes = refresh(caller, calendar)
    later = []
    for turn in range(1, ROUNDS + 1):
        site.pages[f"/{user}"] = page(turn)
        later.append(refresh(caller, calendar))
    again, writes = median(seconds for seconds, _ in later), sum(count for _, count in later)
    print(
        f"{user}: first {first:.2f} s with {first_writes} writes, again {again * 1000:.0f} ms with "
        f"{writes}, {again / first:.3f} x (target {MOST})"
    )
    return again / first <= MOST and not writes


def main() -> int:
    content = made_up_calendar(5_000, 500, around=datetime.now(UTC).date())
    servers: dict[str, Callable[[int], Page]] = {
        "etag": lambda turn: Page(content, headers={"ETag": '"1"'}),
        "restamped": lambda turn: Page(restamped(content, turn)),
    }
    with in_this_process(HOLISTIC_ALLOW_PRIVATE_URLS="on") as caller, Site() as site:
        met = [measure(caller, site, user, page) for user, page in servers.items()]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
