"""Everything that shapes one day, read from the database before any content is written."""

import json
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from holistic.accounts.models import Member
from holistic.llm import gateway
from routines.calendars.queries import CalendarReader, only_busy
from routines.common.choices import Readiness, Source
from routines.constraints.check import Checker
from routines.models import Archetype, Plan
from routines.planning.facts_and_verdicts import Knowledge, constraint_influences, verdict_influence
from routines.planning.habits import Habits, habits_of
from routines.planning.requests import PlanJob, PlanOrder
from routines.planning.task_restrictions import Limits, effort_checker
from routines.plans.making_room import Busy
from routines.plans.model_mapping import plan_state
from routines.plans.state import Influence, PlanState
from routines.profiles.archetypes import archetype_for, find_archetype
from routines.profiles.editing import profile_of, specs_of
from routines.readiness.rule_outcomes import RuleOutcome, deciding
from routines.sleep.queries import recent_sleep, sleep_readiness, wearable_score
from routines.timing import readiness_estimate
from routines.timing.day_blocks import DayShape, shape_day
from routines.timing.local_time import Span

INFLUENCE_LENGTH = 200


class ChosenReadiness(NamedTuple):
    mode: Readiness
    source: str
    reason: str


@dataclass(frozen=True)
class Brief:
    member: Member
    job: PlanJob
    shape: DayShape
    archetype: Archetype
    readiness: ChosenReadiness
    preferences: dict[str, Any]
    sleeps: list[Span]
    calendar: CalendarReader
    events: list[Busy]
    habits: Habits
    current: PlanState | None
    revision: int
    known: Knowledge
    effort: Checker | None

    @property
    def limits(self) -> Limits:
        return Limits(self.known.checker, self.effort)

    @property
    def day(self) -> date:
        return self.shape.day

    @property
    def tz(self) -> ZoneInfo:
        return self.shape.tz


def gather_brief(
    member: Member,
    job: PlanJob,
    day: date,
    now: datetime,
    known: Knowledge,
    calendar: CalendarReader,
) -> Brief:
    order, profile = job.order, profile_of(member)
    plan = Plan.objects.filter(member=member, date=day).first()
    current = plan_state(plan) if plan else None
    tz = ZoneInfo(order.timezone or member.timezone)
    today = now.astimezone(tz).date()
    # Sleep is recent to the day planned or, for a day far ahead, to today.
    nights = recent_sleep(member, day) or recent_sleep(member, min(day, today))
    sleeps = [Span(sleep.starts_at, sleep.ends_at) for sleep in nights]
    shape = shape_day(
        day=day,
        tz=tz,
        layout=specs_of(profile.layout) if profile.layout else None,
        timeline=order.circadian_analysis.energy_timeline,
        sleeps=sleeps,
        wake=profile.wake_time,
        bed=profile.bed_time,
    )
    ready = choose_readiness(member, order, day, known.outcomes)
    return Brief(
        member=member,
        job=job,
        shape=shape,
        archetype=find_archetype(order.archetype) if order.archetype else archetype_for(member),
        readiness=ready,
        preferences=profile.preferences | order.preferences,
        sleeps=sleeps,
        calendar=calendar,
        events=events_around(calendar, shape),
        habits=habits_of(member, day=day, first_day=job.first_day, today=today),
        current=current,
        revision=plan.revision if plan else 0,
        known=known,
        effort=effort_checker(ready.mode) if gateway.configured() else None,
    )


def events_around(calendar: CalendarReader, shape: DayShape) -> list[Busy]:
    """With a margin, since tasks and block times that people set can stretch the day."""
    margin = timedelta(hours=24)
    span = Span(shape.span.start - margin, shape.span.end + margin)
    events = only_busy(calendar.events(span, shape.tz))
    return [Busy(Span(event.start, event.end), event.summary) for event in events]


def choose_readiness(
    member: Member, order: PlanOrder, day: date, found: list[RuleOutcome]
) -> ChosenReadiness:
    if order.readiness_mode:
        return ChosenReadiness(order.readiness_mode, "request", "The request asked for it.")
    if ruled := deciding(found):
        mode, outcome = ruled
        chosen = ChosenReadiness(mode, "rule", f"Their recent notes gave {outcome}.")
    else:
        chosen = _from_rest(member, day)
    doubt = next((outcome for outcome in found if outcome.doubt), None)
    if doubt and (chosen.mode == Readiness.PERFORMANCE or chosen.source == "default"):
        reason = f"{doubt.assessment.seed} is not settled, so the day asks no more than usual."
        return ChosenReadiness(Readiness.PRODUCTIVE, "rule", reason)
    return chosen


def _from_rest(member: Member, day: date) -> ChosenReadiness:
    if (score := wearable_score(member, day)) is not None:
        scored = readiness_estimate.from_score(score)
        return ChosenReadiness(scored.mode, "wearable", scored.reason)
    if slept := sleep_readiness(member, day):
        return ChosenReadiness(slept.mode, "sleep", slept.reason)
    return ChosenReadiness(Readiness.PRODUCTIVE, "default", "Nothing suggests another mode.")


def influences_of(brief: Brief, span: Span, source: Source) -> list[Influence]:
    """What shaped the plan whose day is `span`, beyond its archetype and readiness."""
    found = [
        *(("preference", _labelled(*item)) for item in brief.preferences.items()),
        *(("behavior", _labelled(*item)) for item in brief.job.order.behavior_analysis.items()),
        *(("check_in", f"Often skipped: {title}") for title in brief.habits.always_skipped),
        *(
            ("event", f"{event.summary} ({event.span.label(brief.tz)})")
            for event in brief.events
            if event.span.overlaps(span)
        ),
    ]
    if brief.habits.check_ins:
        found.append(("check_in", f"Check-ins in the last two weeks: {brief.habits.check_ins}"))
    if brief.sleeps and "sleep" in (brief.shape.curve_source, brief.readiness.source):
        last = brief.sleeps[-1]
        woke = last.end.astimezone(brief.tz).date()
        found.append(("sleep", f"Recent sleep. The latest was {last.label(brief.tz)} on {woke}."))
    if brief.readiness.source == "wearable":
        found.append(("sleep", brief.readiness.reason))
    # Only the model reads the other facts.
    facts = brief.known.facts if source == Source.MODEL else []
    return [
        *constraint_influences(brief.known.checker),
        *map(verdict_influence, brief.known.outcomes),
        *(Influence(kind=kind, text=text[:INFLUENCE_LENGTH]) for kind, text in found),
        *(Influence(kind="fact", text=f.text[:INFLUENCE_LENGTH], ref=str(f.id)) for f in facts),
    ]


def _labelled(key: str, value: Any) -> str:
    return f"{key}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
