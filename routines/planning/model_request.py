"""The one model call of a day, which asks for the words of the slots that code made."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import date, timedelta
from typing import Any

from pydantic import BaseModel

from holistic.llm import gateway
from holistic.llm.prompts import render
from routines.catalog.history import TaskRecord
from routines.common.choices import DONE, CheckInStatus, Origin, Role
from routines.planning.day.meals import PACKED
from routines.planning.day.plan_day import PlannedDay
from routines.planning.day.wording import TaskSlot
from routines.planning.explain import energy_in
from routines.planning.model_reply import AskedBlock, reply_type
from routines.planning.planner import Planner
from routines.planning.requests import PlanJob
from routines.planning.slot_hints import HINTS
from routines.plans.state import PlanState
from routines.timing.local_time import clock_text

MOST_LISTED = 12
NOTE_LENGTH = 200
EXTRA_MEALS = {Role.SNACK.value: "one light snack", PACKED: "one light dish"}
# Days asked at once can't see each other, so each is given a slant of its own.
THEMES = (
    "planning and getting organised",
    "strength and posture",
    "learning something",
    "time outdoors",
    "friends and family",
    "cooking and creativity",
    "rest and reflection",
)
STAGES = (
    "It is early, so start easy.",
    "Ask a little more than on the first days.",
    "Build on what they have practised, and let them notice their progress.",
)


def ask_model(
    prompt: str, asked: Sequence[AskedBlock], on_call: Callable[[], None]
) -> gateway.Answer[BaseModel]:
    """It makes no query, so days can be asked at once."""
    return gateway.answer(
        reply_type(asked),
        purpose="routines.plan",
        system=render("routines", "plan_system.md"),
        user=prompt,
        show_schema=False,
        on_call=on_call,
    )


def day_prompt(
    planner: Planner, job: PlanJob, planned: PlannedDay, asked: Sequence[AskedBlock]
) -> str:
    day, state = planned.situation.day, planned.state
    return render(
        "routines",
        "plan_day.md",
        day=f"{day:%A} {day}",
        is_day_off=planned.is_day_off,
        archetype=planner.archetype(day),
        readiness=state.readiness_mode,
        series=_series(job, day),
        known=[(label, _quoted(value)) for label, value in _known(planner, planned) if value],
        blocks=[
            {
                "key": each.key,
                "zone": each.block.zone_type,
                "energy": energy_in(state, each.block),
                "slots": [_slot(state, slot) for slot in each.slots],
            }
            for each in asked
        ],
    )


def _series(job: PlanJob, day: date) -> dict[str, Any] | None:
    total, offset = job.order.days, (day - job.first_day).days
    if total == 1:
        return None
    stage = STAGES[offset * len(STAGES) // total]
    return {"number": offset + 1, "total": total, "stage": stage, "theme": THEMES[day.weekday()]}


def _known(planner: Planner, planned: PlannedDay) -> list[tuple[str, Any]]:
    state, day, history = planned.state, planned.situation.day, planned.situation.history
    checked, avoided = history.checked, history.always_skipped
    skipped = [e for e in checked if e.status == CheckInStatus.SKIPPED and e.title not in avoided]
    open_ids = {slot.task.id for slot in planned.slots}
    before = planner.states[day].tasks() if day in planner.states else ()
    stored = day - timedelta(1) in planner.plans
    return [
        ("Constraints, which no task may break", planner.known.limits.prompt_text.splitlines()),
        ("What is known about them", [fact.text for fact in planner.known.facts]),
        ("Preferences", state.preferences),
        ("Behaviour analysis", state.behavior_analysis),
        ("They always skip these, so leave them out", avoided),
        ("Skipped lately, so make these easier or replace them", _titles(skipped)),
        (
            "Done lately, and worth keeping up",
            _titles(e for e in checked if e.status in DONE and (e.rating or 5) >= 4),
        ),
        ("Rated poorly", _titles(each for each in checked if (each.rating or 5) <= 2)),
        (
            "Their check-in notes",
            [f"{e.title}: {e.notes[:NOTE_LENGTH]}" for e in checked if e.notes][-MOST_LISTED:],
        ),
        (
            "The day before had these, so vary them",
            stored and _titles(history.days[day - timedelta(1)], 25),
        ),
        (
            "On their calendar",
            [f"{e.span.label(state.tz)} {e.summary[:80]}" for e in state.events[:MOST_LISTED]],
        ),
        (
            "Already in this day, so do not repeat",
            [t.title for t in state.tasks() if t.id not in open_ids],
        ),
        (
            "They took these out, so do not offer them",
            [each.title for each in state.removed[-MOST_LISTED:]],
        ),
        (
            "Being replaced, so offer something different",
            [t.title for t in before if not state.task(t.id)],
        ),
    ]


def _titles(records: Iterable[TaskRecord], most: int = MOST_LISTED) -> list[str]:
    return [title for title, _ in Counter(each.title for each in records).most_common(most)]


def _slot(state: PlanState, slot: TaskSlot) -> dict[str, Any]:
    task = slot.task
    assert task.span
    if task.role in HINTS:
        wanted = HINTS[task.role].text
    else:
        wanted = EXTRA_MEALS.get(task.role, f"one {task.role} dish, titled by its main foods")
        if task.origin == Origin.MEAL and any(
            e.is_busy and e.span.overlaps(task.span) for e in state.events
        ):
            wanted += ", packed to take with them"
    return {
        "key": slot.key,
        "at": clock_text(task.span.start, state.tz),
        "minutes": task.span.minutes,
        "wanted": wanted,
        "choices": _quoted([each.slug for each in slot.choices]),
    }


def _quoted(value: Sequence[str] | dict[str, Any]) -> str:
    """As JSON, so that a member's text stays on its own line of the prompt."""
    return json.dumps(value, ensure_ascii=False) if value else ""
