"""The limits of plans, and of the files that plans are imported from."""

import json
from datetime import date, datetime, timedelta
from itertools import count
from typing import Any

from benchmarks.limits.trial import ADA, MB, Request, Trial, patch, post, upload

START = datetime.fromisoformat("2026-01-10T00:00")
MORNING = "## Morning (7:00 AM - 9:00 AM)\n- 7:00 AM - 7:30 AM: Walk\n\n"
_FREE_DAYS = (str(date(2030, 1, 1) + timedelta(days)) for days in count())


def generate(**order: Any) -> Request:
    return post(f"{ADA}/routine/generate", **{"date": next(_FREE_DAYS), **order})


def month(days: int) -> Request:
    return generate(date="2040-01-01", days=days)


def preferences(characters: int) -> Request:
    return generate(preferences={"a": "x" * (characters - len('{"a": ""}'))})


def timeline(slots: int) -> Request:
    levels = [
        {"time": f"{n // 60 % 24}:{n % 60:02}", "energy_level": 80 if n % 1440 > 420 else 20}
        for n in range(slots)
    ]
    return generate(circadian_analysis={"energy_timeline": levels})


def layout(blocks: int) -> Request:
    parts = [{"block_name": f"Part {n}", "zone_type": "maintenance"} for n in range(blocks)]
    return patch("/api/user/ben/routine/profile", layout=parts)


def rule(days: int) -> Request:
    body = {"verdict": "Discussed", "flag": True, "is_active": False, "days": days}
    return post("/api/readiness-rules", seed=1, **body)


def span(hours: int) -> dict[str, str]:
    return {"start": START.isoformat(), "end": (START + timedelta(hours=hours)).isoformat()}


def older_plan(text: str) -> Request:
    return upload(f"{ADA}/routine/import", "plan.txt", text, date=next(_FREE_DAYS))


def older_days(days: int) -> Request:
    text = "".join(f"# Day {number}\n{MORNING}" for number in range(1, days + 1))
    return upload(f"{ADA}/routine/import", "plan.txt", text, date="2045-01-01", replace="true")


def json_plan(blocks: int = 1, tasks: int = 1, size: int = 0) -> Request:
    listed = [{"title": f"Errand {n}"} for n in range(tasks)]
    parts = [{"block_name": f"Part {n}", "tasks": listed} for n in range(blocks)]
    return older_plan(json.dumps({"time_blocks": parts}).ljust(size))


def markdown_plan(characters: int) -> Request:
    return older_plan((MORNING + f"{'Go gently. ' * 20}\n\n" * (characters // 200))[:characters])


def programme(weeks: int = 1, steps: int = 1) -> Request:
    listed = [{"title": f"Errand {n}"} for n in range(steps)]
    return post("/api/programmes", name="Errands", weeks=weeks, commitments=listed)


def progress(days: int) -> Request:
    dates = {"start": START.date(), "end": START.date() + timedelta(days - 1)}
    return "GET", f"{ADA}/progress", {"params": {name: str(day) for name, day in dates.items()}}


TRIALS = [
    Trial("Weeks in a programme", 104, programme),
    Trial("Commitments in a programme", 50, lambda n: programme(steps=n)),
    Trial("Days of progress", 366, progress),
    Trial("A measurement's kind", 80, lambda n: post(f"{ADA}/measurements", kind="x" * n, value=1)),
    Trial("A message to or from a coach", 10_000, lambda n: post(f"{ADA}/inbox", text="x" * n)),
    Trial("Days planned at once", 31, month),
    Trial("`preferences`, `behavior_analysis`", 50_000, preferences),
    Trial("Slots in an energy timeline", 2_880, timeline),
    Trial("Blocks in a layout", 7, layout),
    Trial("A block's name", 80, lambda n: patch("/api/time-blocks/{block}", block_name="x" * n)),
    Trial("A title", 200, lambda n: patch("/api/plan-items/{task}", title="x" * n)),
    Trial(
        "A description, purpose or note",
        2_000,
        lambda n: patch("/api/plan-items/{task}", description="x" * n),
    ),
    Trial("Days that a readiness rule reads", 90, rule),
    Trial("One sleep", 24, lambda n: post(f"{ADA}/sleep", **span(n))),
    Trial(
        "An event added by hand",
        366,
        lambda n: post(f"{ADA}/calendar/events", summary="Away", **span(24 * n)),
        says="a year",
    ),
    Trial(
        "A span of events to list",
        366,
        lambda n: ("GET", f"{ADA}/calendar/events", {"params": span(24 * n)}),
        says="a year",
    ),
    Trial("A plan's file", 1, lambda n: json_plan(size=n * MB)),
    Trial("A plan in Markdown", 100_000, markdown_plan),
    Trial("Its lines", 3_000, lambda n: older_plan(MORNING + "Go.\n" * (n - 4))),
    Trial("Days in a plan's file", 62, older_days),
    Trial("Blocks in an imported day", 40, lambda n: json_plan(blocks=n)),
    Trial("Tasks in an imported day", 300, lambda n: json_plan(tasks=n)),
]
