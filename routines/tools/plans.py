"""The plan tools. A change goes through the same editor as staff's, so the same rules hold."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import time
from typing import Annotated, Literal
from uuid import UUID

from pydantic import Field

from holistic.accounts.actors import Actor
from holistic.errors import Conflict, Invalid, as_invalid
from holistic.llm.actions import Action, Example, Thing
from holistic.llm.tools import COMPANION, ToolContext, ToolResult, lists_things, tool
from routines.common.choices import CheckInStatus, Readiness
from routines.common.limits import MAX_TEXT, MAX_TITLE, MIN_TASK_MINUTES
from routines.constraints.queries import limits_for
from routines.models import Plan
from routines.planning.jobs import request_replan
from routines.planning.move_task import move_task
from routines.planning.requests import Replan
from routines.plans.editing.apply_changes import Editor
from routines.plans.editing.describe_changes import is_side_effect
from routines.plans.editing.operations import editing, open_editor
from routines.plans.editing.requests import CheckInChange, NewTask, TaskChange
from routines.plans.editing.undo_and_restore import history_of, undo
from routines.plans.fact_quotes import spelled_out
from routines.plans.model_mapping import plan_state
from routines.timing.local_time import next_five_minutes
from routines.timing.parse_times import parse_time
from routines.tools.find_task import day_named, plan_named, task_named, task_summary
from routines.tools.stated_times import day_of_task, moved_task_times, task_times

MOST_REASONS = 20

Day = Annotated[str | None, Field(description="Like 2027-01-11, or tomorrow. Default: today.")]
Task = Annotated[
    str, Field(description="Its id, or words of its title.", min_length=1, max_length=MAX_TITLE)
]
Minutes = Field(ge=MIN_TASK_MINUTES, le=12 * 60)


@lists_things("plan")
def planned_tasks(context: ToolContext, said: str) -> list[Thing]:
    """If the day is not clear, today's tasks only show where such a thing is kept."""
    stated = day_of_task(said)
    day = day_named(context, stated)
    return [
        Thing(
            task.title,
            f"{day:%A} {task.span.label(state.tz) if task.span else day}, {task.status or 'to do'}",
            {"task": str(task.id), "date": day.isoformat()} if stated else {},
        )
        for state in map(plan_state, context.member.plans.filter(date=day))
        for task in state.tasks()
    ]


@tool(read_only=True, place="plan", verb="read", narrows=task_times)
def read_plan(context: ToolContext, date: Day = None) -> ToolResult:
    """Read the member's plan for a day: its timed tasks, and what shaped it."""
    plan = plan_named(context, date)
    editor = open_editor(plan, context.now)
    [state] = spelled_out([plan.member_id], [editor.state])
    tasks = [
        task_summary(task, state)
        | {"block": block.name, "description": task.description, "origin": task.origin}
        for block in state.blocks
        for task in block.tasks
    ]
    events = [e for e in editor.around.busy if state.span is None or e.span.overlaps(state.span)]
    data = {
        "date": plan.date.isoformat(),
        "readiness_mode": state.readiness_mode,
        "tasks": tasks,
        "events": [f"{event.span.label(state.tz)} {event.summary}" for event in events],
        "sleep": [each.span.label(state.tz) for each in state.sleep],
        "warnings": state.all_warnings,
        "flags": [flag.message for task in state.tasks() for flag in task.flags],
        "shaped_by": [each.text for each in state.influences[:MOST_REASONS]],
    }
    return ToolResult(message=f"The plan for {plan.date} has {len(tasks)} tasks.", data=data)


@tool(
    place="plan",
    verb="change",
    example=Example("Do my walk at 6 today", task="walk", start_time="18:00"),
    narrows=moved_task_times,
)
def move_plan_task(
    context: ToolContext,
    task: Task,
    start_time: Annotated[
        str | None, Field(description="Local time, like 06:30 PM. Default: as it is.")
    ] = None,
    minutes: Annotated[int | None, Minutes] = None,
    date: Annotated[str | None, Field(description="The day it is on now. Default: today.")] = None,
    to_date: Annotated[
        str | None, Field(description="Only for another day: like 2027-01-11, Friday or tomorrow.")
    ] = None,
) -> ToolResult:
    """Move a task of the plan to another time or day. It keeps its length unless
    you give minutes. Suggestions in its way move aside."""
    if not (start_time or minutes or to_date):
        raise Invalid({"start_time": "Give a start_time, minutes or a to_date."})
    change = TaskChange(start_time=_clock(start_time) if start_time else None, minutes=minutes)
    plan = plan_named(context, date)
    day = day_named(context, to_date) if to_date else plan.date
    found = task_named(plan_state(plan), task)
    revisions = dict(context.member.plans.filter(date=day).values_list("date", "revision"))
    with _refusals():
        moved = move_task(
            actor=_companion(context),
            task=plan.tasks.get(pk=found.id),
            day=day,
            change=change,
            now=context.now,
        )
    to = "" if day == plan.date else f" to {day:%A} {day}"
    return _done("Moved", moved.id, moved.plan, revisions.get(day, 1), to)


@tool(
    place="plan",
    verb="add",
    example=Example("Fit a nap into my plan at 2", title="Nap", start_time="14:00"),
    narrows=task_times,
)
def add_plan_task(
    context: ToolContext,
    title: Annotated[str, Field(min_length=1, max_length=MAX_TITLE)],
    start_time: Annotated[
        str | None, Field(description="Local time, like 06:30 PM. Default: the next free time.")
    ] = None,
    minutes: Annotated[int, Minutes] = 15,
    description: Annotated[str, Field(max_length=MAX_TEXT)] = "",
    task_type: Literal[
        "exercise", "nutrition", "work", "focus", "recovery", "wellness", "social"
    ] = "wellness",
    is_medication: Annotated[bool | None, Field(description="True for a dose of medicine.")] = None,
    date: Day = None,
) -> ToolResult:
    """Add a timed task to the member's plan, for that day only. Suggestions in its way move aside.
    One that breaks their constraints is refused."""
    fields = {"title": title, "description": description, "task_type": task_type}
    start = _clock(start_time) if start_time else None
    with as_invalid():
        new = NewTask.model_validate(
            fields | {"minutes": minutes, "start_time": start, "is_medication": is_medication}
        )
    plan = plan_named(context, date)
    with _editing(context, plan) as editor:
        added = editor.add_task(new, soonest=next_five_minutes(context.now))
        # A supplement can hold an allergen too.
        checked = added.model_copy(update={"is_medication": False})
        if breaches := limits_for(context.member).breaches(checked):
            raise Conflict(f"“{new.title}” {breaches[0]}. Nothing changed.")
    return _done("Added", added.id, plan, plan.revision)


@tool(
    place="plan",
    actions=[
        Action("complete_plan_task", "A task of the plan is done or partly done", "finish"),
        Action("skip_plan_task", "Skip a task of the plan", "delete", {"status": "skipped"}),
    ],
)
def complete_plan_task(
    context: ToolContext,
    task: Task,
    status: Literal["completed", "partial", "skipped"] = "completed",
    date: Day = None,
) -> ToolResult:
    """Mark a task of the plan as done, partly done or skipped."""
    plan = plan_named(context, date)
    with _editing(context, plan) as editor:
        found = task_named(editor.state, task)
        editor.check_in(found.id, CheckInChange(status=CheckInStatus(status)))
    return _done(f"Marked as {status}:", found.id, plan, plan.revision)


@tool(place="plan", narrows=task_times)
def undo_plan_change(context: ToolContext, date: Day = None) -> ToolResult:
    """Take back your own last change to a day's plan. What others changed stays."""
    plan, change = undo(actor=_companion(context), plan=plan_named(context, date), now=context.now)
    data = {"date": plan.date.isoformat(), "revision": change.number, "summary": change.summary}
    return ToolResult(message=f"Undid: {change.summary}.", data=data)


@tool(place="plan", narrows=task_times)
def replan_rest_of_day(
    context: ToolContext,
    wish: Annotated[
        str | None, Field(description="What they want changed, if they said.", max_length=500)
    ] = None,
    readiness_mode: Annotated[
        Literal["Performance", "Productive", "Recovery"] | None,
        Field(description="Only if they ask for a harder or an easier day."),
    ] = None,
    date: Day = None,
) -> ToolResult:
    """Plan the rest of the member's day again. Tasks that are past, done or edited stay. The new
    plan arrives shortly after your reply."""
    job = request_replan(
        actor=_companion(context),
        plan=plan_named(context, date),
        replan=Replan(scope="rest"),
        now=context.now,
        readiness=Readiness(readiness_mode) if readiness_mode else None,
        wish=wish or "",
    )
    message = "The rest of the day is being planned again. It is not ready yet."
    return ToolResult(message=message, data={"job_id": str(job.pk)})


def _companion(context: ToolContext) -> Actor:
    """The author of a tool's change. It also names the program, if one called the tool directly."""
    through = "" if context.caller.kind == "companion" else f", through {context.caller}"
    name, ref = f"{COMPANION}{through}", context.caller.identity
    return replace(context.actor, kind="companion", name=name, ref=ref)


@contextmanager
def _editing(context: ToolContext, plan: Plan) -> Iterator[Editor]:
    with _refusals(), editing(actor=_companion(context), plan=plan, now=context.now) as editor:
        yield editor


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except Invalid as refusal:
        # The arguments were well formed. It is the plan that has no room for them.
        reasons = " ".join(reason for each in refusal.errors.values() for reason in each)
        raise Conflict(f"{reasons} Nothing changed.") from None


def _clock(text: str) -> time:
    try:
        return parse_time(text)
    except ValueError as error:
        raise Invalid({"start_time": str(error)}) from None


def _done(verb: str, task_id: UUID, plan: Plan, was: int, to: str = "") -> ToolResult:
    """It also names what made room, if the plan has changed since the revision `was`."""
    plan.refresh_from_db()
    state = plan_state(plan)
    task = next(each for each in state.tasks() if each.id == task_id)
    changes = history_of(plan, plan.revision, 1)[0].changes if plan.revision > was else []
    when = f" ({task.span.label(state.tz)})" if task.span else ""
    sentences = [f"{verb} “{task.title}”{to}{when}", *filter(is_side_effect, changes)]
    data = task_summary(task, state) | {"date": plan.date.isoformat()}
    return ToolResult(message=" ".join(f"{each}." for each in sentences), data=data)
