import json
from argparse import ArgumentParser
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError
from django.utils import timezone
from rich.console import Console
from rich.table import Table
from rich.text import Text

from holistic.accounts.actors import Actor
from holistic.errors import as_invalid
from holistic.jobs.runner import run_here
from holistic.management.base import HolisticCommand
from holistic.text.sanitize import printable
from routines.planning.jobs import request_plan_for
from routines.planning.requests import PlanOrder
from routines.timing.local_time import format_time

ACTOR = Actor("system", "holistic plan")
END_OF_TIME = "9999-01-01T00:00+00:00"
ZONE_STYLES = {"peak": "bold green", "maintenance": "bold cyan", "recovery": "bold magenta"}


class Command(HolisticCommand):
    help = "Print a member's day, planning it first if it has no plan."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--user", default="me", help="The member's id (default: me).")
        parser.add_argument("--date", help="YYYY-MM-DD (default: their current day).")
        parser.add_argument("--days", type=int)
        parser.add_argument("--archetype")
        parser.add_argument("--readiness", dest="readiness_mode", metavar="MODE")
        parser.add_argument("--timezone")
        parser.add_argument("--wake", dest="wake_time", metavar="TIME")
        parser.add_argument("--bed", dest="bed_time", metavar="TIME")
        parser.add_argument("--timeline", type=Path, help="A JSON file with an energy_timeline.")
        parser.add_argument("--force-new", action="store_true", help="Plan again.")
        parser.add_argument("--json", action="store_true", help="Print the API's JSON.")

    def handle(self, **options: Any) -> None:
        with as_invalid():
            order = PlanOrder.model_validate(options | _timeline(options["timeline"]))
        job = request_plan_for(
            actor=ACTOR, user_id=options["user"], order=order, now=timezone.now()
        )
        result = run_here(job).result or {}
        if options["json"]:
            self.stdout.write(json.dumps(result, indent=2))
            return
        console = Console(file=self.stdout._out, highlight=False)
        for plan in result.get("days", [result]):
            console.print(_table(plan))
            for warning in plan["warnings"]:
                console.print(_text(f"Warning: {warning}", "yellow"))


def _timeline(path: Path | None) -> dict[str, Any]:
    if path is None:
        return {}
    try:
        data = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise CommandError(f"Cannot read {path} as JSON: {error}") from None
    if isinstance(data, dict) and "energy_timeline" in data:
        return {"circadian_analysis": data}
    return {"circadian_analysis": {"energy_timeline": data}}


def _table(plan: dict[str, Any]) -> Table:
    about = "{date} ({timezone}) · {archetype} · {readiness_mode} · source: {source}"
    table = Table("Time", "Task", "Type", "Priority", title=_text(about.format(**plan)))
    table.columns[0].no_wrap = True
    fixed = sorted(_fixed(plan))

    def add_fixed(before: str | None) -> None:
        while before and fixed and fixed[0][0] < datetime.fromisoformat(before):
            _, times, name = fixed.pop(0)
            table.add_row(times, _text(name, "reverse"))

    for block in plan["time_blocks"]:
        add_fixed(before=block["starts_at"])
        style = ZONE_STYLES.get(block["zone_type"], "bold")
        heading = _text(block["block_name"], style) + _text(f"\n{block['purpose']}", "italic")
        table.add_row(_text(_times(block), style), heading)
        for task in block["tasks"]:
            add_fixed(before=task["starts_at"])
            title = _text(("✓ " if task["is_completed"] else "") + task["title"])
            words = title + _text(f"\n{task['description']}", "dim")
            table.add_row(_times(task), words, _text(task["task_type"]), task["priority"])
        add_fixed(before=block["ends_at"])
        table.add_section()
    add_fixed(before=END_OF_TIME)
    return table


def _fixed(plan: dict[str, Any]) -> Iterator[tuple[datetime, str, str]]:
    """The sleep, events and commutes that the tasks go around."""
    named = [
        *((each, "Nap" if each["is_nap"] else "Sleep") for each in plan["sleep"]),
        *((each, each["summary"]) for each in plan["events"] if each["is_busy"]),
        *((each, "Commute") for each in plan["commutes"]),
    ]
    for each, name in named:
        start, end = (datetime.fromisoformat(each[edge]) for edge in ("starts_at", "ends_at"))
        yield start, f"{format_time(start.time())} - {format_time(end.time())}", name


def _times(part: dict[str, Any]) -> str:
    return " - ".join(filter(None, [part["start_time"], part["end_time"]]))


def _text(words: str, style: str = "") -> Text:
    """Never markup or terminal escapes, whatever a model wrote."""
    return Text.assemble((printable(words).rstrip(), style))
