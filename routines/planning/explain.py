"""Says in a plan, and in its blocks, what shaped it."""

import json
from collections.abc import Iterable, Iterator
from statistics import fmean
from typing import Any

from holistic.text.sanitize import printable
from routines.common.choices import Source
from routines.planning.day.situation import Situation
from routines.planning.facts_and_verdicts import constraint_influences, verdict_influence
from routines.planning.planner import Planner
from routines.plans.fact_quotes import FACT_KINDS
from routines.plans.state import BlockState, Influence, PlanState

INFLUENCE_LENGTH = 200
MOST_INSIGHTS = 12
ENERGY_SOURCES = {
    "timeline": "from the energy timeline",
    "sleep": "estimated from recent sleep",
    "profile": "estimated from their wake and bed times",
}


def explain(
    planner: Planner, situation: Situation, state: PlanState, blocks: Iterable[BlockState]
) -> None:
    known = planner.known
    # With no model, only likes and goals are read from their facts.
    facts = known.facts if state.source == Source.MODEL and known.facts else known.tastes
    state.influences = [
        *constraint_influences(known.limits),
        *map(verdict_influence, known.outcomes),
        *(Influence(kind=k, text=text[:INFLUENCE_LENGTH]) for k, text in _causes(situation, state)),
        *(Influence(kind="fact", text=f.text[:INFLUENCE_LENGTH], ref=str(f.id)) for f in facts),
    ]
    archetype = planner.archetype(situation.day)
    insights = [each for each in state.influences if each.kind not in {"event", "sleep"}]
    more = [f"and {len(insights) - MOST_INSIGHTS} more"] if len(insights) > MOST_INSIGHTS else []
    # Control characters mark a pointer to a fact. A fact's own words are replaced by one.
    texts = [
        i.text if i.kind in FACT_KINDS else printable(i.text) for i in insights[:MOST_INSIGHTS]
    ]
    for block in blocks:
        block.connection_to_insights = "; ".join(
            [f"{archetype.name} ({archetype.focus})", *texts, *more]
        )
        energy = "No energy data."
        if (level := energy_in(state, block)) is not None:
            energy = f"Energy averages {level} of 100, {ENERGY_SOURCES[state.energy_source]}."
        block.health_data_integration = (
            f"{energy} Readiness is {state.readiness_mode}. {state.readiness_reason}"
        )


def energy_in(state: PlanState, block: BlockState) -> int | None:
    span = block.span
    levels = [
        point.level for point in state.energy_curve if span and span.start <= point.at < span.end
    ]
    return round(fmean(levels)) if levels else None


def _causes(situation: Situation, state: PlanState) -> Iterator[tuple[str, str]]:
    history, tz = situation.history, state.tz
    yield from (("preference", _labelled(*item)) for item in state.preferences.items())
    yield from (("behavior", _labelled(*item)) for item in state.behavior_analysis.items())
    yield from (("check_in", f"Often skipped: {title}") for title in history.always_skipped)
    yield from (("event", f"{e.summary} ({e.span.label(tz)})") for e in state.events if e.is_busy)
    if history.checked:
        yield "check_in", f"Check-ins in the last two weeks: {len(history.checked)}"
    yield from (("sleep", note) for note in situation.life.waking[situation.day].notes)
    if situation.slept and "sleep" in (state.energy_source, state.readiness_source):
        last = situation.slept[-1]
        yield "sleep", f"Recent sleep. The latest was {last.span.label(tz)} on {last.day}."
    if state.readiness_source == "wearable":
        yield "sleep", state.readiness_reason


def _labelled(key: str, value: Any) -> str:
    if value and isinstance(value, list) and all(isinstance(each, str) for each in value):
        value = ", ".join(value)
    return f"{key}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
