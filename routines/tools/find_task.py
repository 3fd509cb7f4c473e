"""Finds the day and the task that a chat message means, or says why it cannot."""

from datetime import date, timedelta
from typing import Any

from holistic.errors import Conflict, Invalid, NotFound
from holistic.llm.tools import ToolContext
from holistic.text.words import stems
from routines.common.choices import TaskType
from routines.models import Plan
from routines.plans.state import PlanState, TaskState
from routines.profiles.current_day import current_day
from routines.timing.local_time import clock_text

DAYS_AWAY = {"yesterday": -1, "today": 0, "tonight": 0, "tomorrow": 1}
WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_ANY_EXERCISE = frozenset(stems("workout exercise training"))
_FILLER = frozenset(stems("my the a an that this task"))


def day_named(context: ToolContext, text: str | None) -> date:
    """A weekday is the next of that name, counting today."""
    text = (text or "").strip().casefold() or "today"
    today = current_day(context.member, context.now)
    if text in DAYS_AWAY:
        return today + timedelta(days=DAYS_AWAY[text])
    if text in WEEKDAYS:
        return today + timedelta(days=(WEEKDAYS.index(text) - today.weekday()) % 7)
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise Invalid({"date": "Give a date like 2027-01-11, a weekday, or tomorrow."}) from None


def plan_named(context: ToolContext, text: str | None) -> Plan:
    day, plans = day_named(context, text), context.member.plans.order_by("date")
    if plan := plans.filter(date=day).first():
        return plan
    following = plans.filter(date__gt=day).first()
    hint = f" The next one is for {following.date}." if following else ""
    raise NotFound(f"There is no plan for {day}.{hint}")


def task_named(state: PlanState, name: str) -> TaskState:
    """Find a task by its id, its whole title, words in its title, or words in its description."""
    tasks, whole = list(state.tasks()), stems(name)
    words = {word for word in whole if word.isalnum()} - _FILLER
    found = [t for t in tasks if name.casefold() in (str(t.id), t.title.casefold())]
    if words and not found:
        found = (
            [t for t in tasks if words <= set(stems(t.title))]
            or [t for t in tasks if words <= _ANY_EXERCISE and t.task_type == TaskType.EXERCISE]
            or [t for t in tasks if words <= set(stems(f"{t.title} {t.description}"))]
        )
    if len(found) == 1:
        return found[0]
    candidates = [task_summary(task, state) for task in found or tasks]
    if not found:
        raise NotFound(f"No task matches “{name}”. Nothing changed.", candidates=candidates)
    listed = "; ".join(f"“{c['title']}” at {c['start_time'] or 'no set time'}" for c in candidates)
    message = f"“{name}” matches {len(found)} tasks: {listed}. Nothing changed. Ask which one."
    raise Conflict(message, candidates=candidates)


def task_summary(task: TaskState, state: PlanState) -> dict[str, Any]:
    return {
        "id": str(task.id),
        "title": task.title,
        "start_time": task.starts_at and clock_text(task.starts_at, state.tz),
        "end_time": task.ends_at and clock_text(task.ends_at, state.tz),
        "status": task.status or "to do",
    }
