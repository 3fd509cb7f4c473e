"""Turns a parsed plan into the state of a real day, with the format's categories and limits."""

from datetime import date
from textwrap import shorten
from typing import Any
from zoneinfo import ZoneInfo

from holistic.text.sanitize import printable
from routines.common.choices import Origin, Source
from routines.common.limits import MAX_TITLE
from routines.plan_import.categories import PRIORITIES, TASK_TYPES, ZONES, category_of
from routines.plan_import.format_warnings import assumptions, departures
from routines.plan_import.parsed_plan import ParsedItem, ParsedPlan
from routines.plan_import.resolve_times import BlockTimes, MinuteRange, timetable
from routines.plans.state import BlockState, PlanState, TaskState
from routines.timing.local_time import MINUTE, minute_instant

LONGEST_BLOCK_NAME = 80

_DETAILS = ("description", "purpose", "reason", "why_it_matters", "connection_to_insights")


def normalize(plan: ParsedPlan, day: date, tz: ZoneInfo) -> PlanState:
    """The state's archetype is as the file names it, so it may be unknown."""
    times, open_ended = timetable(plan.blocks)
    pairs = list(zip(plan.blocks, times, strict=True))
    if all(each.block for each in times):
        pairs.sort(key=lambda pair: pair[1].block.start if pair[1].block else 0)
    blocks = [_block(*pair, day, tz) for pair in pairs]
    warnings = [*plan.warnings[:50], *departures(blocks), *assumptions(plan.tasks, open_ended)]
    return PlanState(
        timezone=tz.key,
        source=Source.IMPORT.value,
        archetype=_clean(plan.fields.get("archetype", "")) or None,
        warnings=[_clean(each) for each in dict.fromkeys(warnings)],
        blocks=blocks,
    )


def _block(block: ParsedItem, times: BlockTimes, day: date, tz: ZoneInfo) -> BlockState:
    fields = {role: _clean(text) for role, text in block.fields.items()}
    zone = category_of(fields.get("zone_type", ""), ZONES) or category_of(block.title, ZONES)
    return BlockState(
        name=_title(block.title, LONGEST_BLOCK_NAME) or "Day",
        zone_type=zone or "maintenance",
        purpose=fields.get("purpose") or fields.get("description", ""),
        why_it_matters=fields.get("why_it_matters") or fields.get("reason", ""),
        connection_to_insights=fields.get("connection_to_insights", ""),
        health_data_integration=fields.get("health_data_integration", ""),
        tasks=[_task(*pair, day, tz) for pair in zip(block.tasks, times.tasks, strict=True)],
        **_instants(times.block, day, tz),
    )


def _task(task: ParsedItem, times: MinuteRange | None, day: date, tz: ZoneInfo) -> TaskState:
    title = _title(task.title, MAX_TITLE)
    details = [task.title if len(task.title) > MAX_TITLE else ""]
    details += [task.fields.get(role, "") for role in _DETAILS]
    stated_type = category_of(task.fields.get("task_type", ""), TASK_TYPES)
    return TaskState(
        origin=Origin.IMPORT.value,
        title=title or "Untitled task",
        description=_clean("\n".join(filter(None, details))),
        task_type=stated_type or category_of(title, TASK_TYPES) or "wellness",
        priority=category_of(task.fields.get("priority", ""), PRIORITIES) or "medium",
        **_instants(times, day, tz),
    )


def _instants(times: MinuteRange | None, day: date, tz: ZoneInfo) -> dict[str, Any]:
    if times is None or times.end is None:
        return {}
    start, end = (minute_instant(day, minute, tz) for minute in (times.start, times.end))
    # A start in the hour that the clocks skip moves on, perhaps past its own end.
    end = end if end > start else start + (times.end - times.start) * MINUTE
    return {"starts_at": start, "ends_at": end}


def _title(text: str, longest: int) -> str:
    text = " ".join(_clean(text[: longest * 2]).split())
    short = shorten(text, longest, placeholder="…")
    return text[:longest] if short == "…" else short


def _clean(text: str) -> str:
    return printable(text).strip()
