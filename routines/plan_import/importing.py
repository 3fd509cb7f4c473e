"""From an uploaded file to the state of a member's day."""

from datetime import date
from typing import IO, Any
from zoneinfo import ZoneInfo

from holistic.errors import Invalid, TooLarge
from holistic.llm import gateway
from routines.common.choices import Source
from routines.plan_import.choose_date import day_in_file, other_days_warning
from routines.plan_import.formats import read_plan
from routines.plan_import.from_prose import extract_plan
from routines.plan_import.normalize import Block, Minutes, OlderPlan, Task, normalize
from routines.plan_import.parsed_plan import Unreadable
from routines.plans.state import BlockState, PlanState, TaskState
from routines.profiles.archetypes import find_archetype
from routines.timing.local_time import MINUTE, minute_instant

MAX_BYTES = 1 << 20


def read_upload(file: IO[bytes], day: date | None) -> tuple[OlderPlan, str]:
    """The plan, by code or else by the model, and the model's reply if it was asked."""
    text = _text_of(file)
    try:
        return normalize(read_plan(text, day)), ""
    except Unreadable as error:
        cause = f"This could not be read as a plan: {error}."
    if not gateway.configured():
        raise _unreadable(f"{cause} With HOLISTIC_LLM_MODEL set, a model would try to extract it.")
    try:
        plan, reply = extract_plan(text)
    except Unreadable as error:
        raise _unreadable(f"{cause.removesuffix('.')}, and {error}.") from None
    return normalize(plan), reply


def day_for(plan: OlderPlan, *, named: date | None, today: date) -> tuple[date, list[str]]:
    """The day that the caller named, or else the file's, or else today; and any warnings."""
    if named:
        return named, other_days_warning(plan.dates, named)
    day, warnings = day_in_file(plan.dates, today)
    return day or today, warnings


def state_from(plan: OlderPlan, *, day: date, tz: ZoneInfo, raw_reply: str = "") -> PlanState:
    warnings, archetype = list(plan.warnings), None
    try:
        archetype = find_archetype(plan.archetype).name if plan.archetype else None
    except Invalid:
        warnings.append(f"The archetype “{plan.archetype[:80]}” is unknown. The member's is used.")
    return PlanState(
        timezone=tz.key,
        source=Source.IMPORT.value,
        archetype=archetype,
        warnings=warnings,
        raw_reply=raw_reply,
        blocks=[_block(block, day, tz) for block in plan.blocks],
    )


def _text_of(file: IO[bytes]) -> str:
    content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise TooLarge(f"A plan's file can be {MAX_BYTES >> 20} MB.")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise _unreadable("The file is not UTF-8 text. Save the plan as JSON, Markdown or text.")
    if not text.strip():
        raise _unreadable("The file is empty.")
    return text


def _unreadable(message: str) -> Invalid:
    return Invalid({"file": message}, code="unreadable_plan")


def _block(block: Block, day: date, tz: ZoneInfo) -> BlockState:
    return BlockState(
        name=block.name,
        zone_type=block.zone_type,
        purpose=block.purpose,
        why_it_matters=block.why_it_matters,
        connection_to_insights=block.connection_to_insights,
        health_data_integration=block.health_data_integration,
        tasks=[_task(task, day, tz) for task in block.tasks],
        **_instants(block.times, day, tz),
    )


def _task(task: Task, day: date, tz: ZoneInfo) -> TaskState:
    return TaskState(
        title=task.title,
        description=task.description,
        task_type=task.task_type,
        priority=task.priority,
        **_instants(task.times, day, tz),
    )


def _instants(times: Minutes | None, day: date, tz: ZoneInfo) -> dict[str, Any]:
    if times is None:
        return {}
    start, end = (minute_instant(day, minute, tz) for minute in times)
    # A start in the hour that the clocks skip moves on, perhaps past its own end.
    end = end if end > start else start + (times[1] - times[0]) * MINUTE
    return {"starts_at": start, "ends_at": end}
