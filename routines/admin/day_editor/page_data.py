"""The data that the day editor's script receives: regions of HTML, and each form's values."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from holistic.accounts.actors import Actor
from routines.admin.day_editor.days import Day
from routines.admin.day_editor.why_this_plan import reasons_for
from routines.constraints import NOTICE
from routines.models import PlanRevision
from routines.plans.editing.undo_and_restore import next_to_undo
from routines.plans.fact_quotes import spelled_out
from routines.plans.state import BlockState, PlanState, TaskState

REGIONS = ["summary", "timeline", "why"]
MOST_NEWS = 3

Regions = dict[str, SafeString]


def page_of(request: HttpRequest, day: Day, since: int) -> tuple[dict[str, Any], Regions]:
    """The state and the regions. `undo` is the revision that this user would undo next."""
    undo = next_to_undo(Actor.staff(request), day.plan) if day.plan else None
    return _state(day, since) | {"undo": undo and undo.number}, _regions(request, day, undo)


def _regions(request: HttpRequest, day: Day, undo: PlanRevision | None) -> Regions:
    explained = spelled_out([day.member.pk], [day.chart.state])[0] if day.chart else None
    reasons = reasons_for(request, explained) if explained else []
    flagged = [task for task in day.chart.state.tasks() if task.flags] if day.chart else []
    context = {
        "day": day,
        "chart": day.chart,
        "tz": day.chart and day.chart.state.tz,
        "reasons": reasons,
        "warnings": explained and explained.all_warnings,
        "undo": undo,
        "flagged": flagged,
        "notice": NOTICE if flagged or any(each.kind == "constraint" for each in reasons) else "",
        "may_edit": request.user.has_perm("routines.change_plan"),
    }
    return {
        name: render_to_string(f"routines/day/{name}.html", context, request) for name in REGIONS
    }


def _state(day: Day, since: int) -> dict[str, Any]:
    """`news` is the last few revisions after `since`, oldest first."""
    if day.plan is None or day.chart is None:
        return {"revision": 0, "parts": {}, "blocks": [], "news": []}
    state, span = day.chart.state, day.chart.span
    revisions = day.plan.revisions.filter(number__lte=day.revision)
    latest = list(revisions.values("number", "author", "summary")[:MOST_NEWS])
    return {
        "revision": day.revision,
        "origin": span and span.start,
        "timezone": state.timezone,
        "parts": dict(_form_values(state)),
        "blocks": [block.id for block in state.blocks],
        "news": [each for each in reversed(latest) if each["number"] > since],
    }


def _form_values(state: PlanState) -> Iterator[tuple[str, dict[str, str]]]:
    for block in state.blocks:
        yield str(block.id), _block_values(block, state.tz)
        for task in block.tasks:
            yield str(task.id), _task_values(task, state.tz) | {"time_block_id": str(block.id)}


def _block_values(block: BlockState, tz: ZoneInfo) -> dict[str, str]:
    return block.model_dump(include={"zone_type", "purpose", "why_it_matters"}) | {
        "block_name": block.name,
        "start_time": _clock(block.starts_at, tz),
        "end_time": _clock(block.ends_at, tz),
    }


def _task_values(task: TaskState, tz: ZoneInfo) -> dict[str, str]:
    report = task.check_in
    return task.model_dump(include={"title", "description", "task_type", "priority"}) | {
        "start_time": _clock(task.starts_at, tz),
        "minutes": str(task.span.minutes) if task.span else "",
        "is_pinned": str(task.is_pinned).lower(),
        "is_medication": str(task.is_medication).lower(),
        "status": task.status,
        "rating": str(report.rating or "") if report else "",
        "notes": report.notes if report else "",
        "flags": " ".join(flag.message for flag in task.flags),
    }


def _clock(at: datetime | None, tz: ZoneInfo) -> str:
    return f"{at.astimezone(tz):%H:%M}" if at else ""
