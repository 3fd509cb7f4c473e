"""One model call for a day's content. Nothing here makes a query, so days can be asked at once."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from pydantic import BaseModel

from holistic.llm import gateway
from holistic.llm.failures import ModelFailure
from holistic.llm.prompts import render
from routines.common.choices import Source
from routines.planning.content import Content
from routines.planning.gather_inputs import Brief
from routines.planning.model_reply import block_keys, contents_of, faults_in, reply_type
from routines.planning.open_blocks import Frame, OpenBlock

MOST_EVENTS_SHOWN = 12
MOST_BREACHES_SHOWN = 12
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
HINTS = {
    "peak": "Their most demanding work.",
    "recovery": "Rest and light activity.",
    "maintenance": "Moderate work, movement and people. Bedtime is still far off.",
}
FIRST_HINT = "Waking up and gentle movement."
LAST_HINT = "Relaxing and getting ready for sleep."
# How far through the waking day each falls. Left to itself, a small model serves dinner at four.
MEALS = {"breakfast": 0.04, "lunch": 0.4, "dinner": 0.78}


def from_model(brief: Brief, frame: Frame, on_call: Callable[[], None] | None = None) -> Content:
    """The model is asked to replace a forbidden task. `replace_unsafe_tasks` handles any left."""
    usable: list[BaseModel] = []

    def check(reply: BaseModel) -> list[str]:
        faults = faults_in(reply, frame.openings)
        if not faults:
            usable.append(reply)
        return faults + _breaches(brief, frame, reply)[:MOST_BREACHES_SHOWN]

    try:
        answer = gateway.answer(
            reply_type(frame.openings),
            purpose="routines.plan",
            system=render("routines", "plan_system.md"),
            user=day_prompt(brief, frame),
            check=check,
            show_schema=False,
            on_call=on_call,
        )
    except ModelFailure:
        if not usable:
            raise
        answer = gateway.Answer(usable[-1], usable[-1].model_dump_json(by_alias=True))
    return Content(Source.MODEL, contents_of(answer.value, frame.openings), answer.text)


def _breaches(brief: Brief, frame: Frame, reply: BaseModel) -> list[str]:
    keys = block_keys(frame.openings)
    return [
        f"{keys[index]}: the task “{proposal.title}” {fault}. Give another in its place."
        for index, block in contents_of(reply, frame.openings).items()
        for proposal in block.proposals
        if (fault := brief.limits.fault_in(proposal))
    ]


def day_prompt(brief: Brief, frame: Frame) -> str:
    keys = block_keys(frame.openings)
    return render(
        "routines",
        "plan_day.md",
        brief=brief,
        weekday=f"{brief.day:%A}",
        series=_series(brief),
        known=[(label, _quoted(value)) for label, value in _known(brief, frame) if value],
        blocks=[{"key": keys[o.index], **_block(brief, frame, o)} for o in frame.openings],
    )


def _series(brief: Brief) -> dict[str, Any] | None:
    total, offset = brief.job.order.days, (brief.day - brief.job.first_day).days
    if total == 1:
        return None
    return {
        "number": offset + 1,
        "total": total,
        "stage": STAGES[offset * len(STAGES) // total],
        "theme": THEMES[brief.day.weekday()],
    }


def _known(brief: Brief, frame: Frame) -> list[tuple[str, Any]]:
    habits = brief.habits
    opened = {opening.index for opening in frame.openings}
    staying = {task.id for block in frame.blocks for task in block.tasks}
    elsewhere = [t.title for n, b in enumerate(frame.blocks) if n not in opened for t in b.tasks]
    replaced = (
        [t.title for t in brief.current.tasks() if t.id not in staying] if brief.current else []
    )
    return [
        ("Constraints, which no task may break", brief.known.constraints_shown),
        ("What is known about them", [fact.text for fact in brief.known.facts]),
        ("Preferences", brief.preferences),
        ("Behaviour analysis", brief.job.order.behavior_analysis),
        ("They always skip these, so leave them out", habits.always_skipped),
        ("Skipped lately, so make these easier or replace them", habits.sometimes_skipped),
        ("Done lately, and worth keeping up", habits.liked),
        ("Rated poorly", habits.disliked),
        ("Their check-in notes", habits.notes),
        ("The day before had these, so vary them", habits.day_before),
        ("Elsewhere in this day, so do not repeat", elsewhere),
        ("Being replaced, so offer something different", replaced),
    ]


def _block(brief: Brief, frame: Frame, opening: OpenBlock) -> dict[str, Any]:
    block = opening.block
    events = [event for event in brief.events if event.span.overlaps(block.span)]
    ends = {0: FIRST_HINT, len(frame.blocks) - 1: LAST_HINT} if block.zone != "peak" else {}
    return {
        "name": block.name,
        "times": block.span.label(brief.tz),
        "zone": block.zone,
        "energy": block.energy,
        "free_minutes": opening.free_minutes,
        "count": _count(opening),
        "hint": ends.get(opening.index, HINTS[block.zone]) if opening.asked else "",
        "meals": _meals(frame, opening) if opening.asked else [],
        "events": _quoted(
            [f"{e.span.label(brief.tz)} {e.summary[:80]}" for e in events[:MOST_EVENTS_SHOWN]]
        ),
        "kept": _quoted(
            [f"{t.span.label(brief.tz)} {t.title}" if t.span else t.title for t in opening.kept]
        ),
    }


def _meals(frame: Frame, opening: OpenBlock) -> list[str]:
    wake, bed = frame.shape.blocks[0].span.start, frame.shape.blocks[-1].span.end
    span = opening.block.span
    return [meal for meal, at in MEALS.items() if span.start <= wake + (bed - wake) * at < span.end]


def _count(opening: OpenBlock) -> str:
    most = opening.offered
    if not most:
        return "no tasks"
    return f"{opening.asked} to {most} tasks" if opening.asked < most else f"{most} tasks"


def _quoted(value: Sequence[str] | dict[str, Any]) -> str:
    """As JSON, so that a member's text stays on its own line of the prompt."""
    return json.dumps(value, ensure_ascii=False) if value else ""
